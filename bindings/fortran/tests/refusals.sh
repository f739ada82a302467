#!/usr/bin/env bash
# Checks what must not compile, and what must end the program:
#   refusals.sh COMPILER MODULES LINK_OPTION...
# shellcheck source=bindings/fresh_folder.sh
source "$(dirname "$0")/../../fresh_folder.sh"

# Writes a program whose statements, from standard input, see the assumed-size arrays a, b and m.
write_program() {
  cat >main.f90 <<PROGRAM
use gpuemit
integer :: x(300) = 1, y(300)
call run(x, y, x > 0)
contains
subroutine run(a, b, m)
integer :: a(*), b(*), n, stat
logical :: m(*)
type(gpuemit_context) :: context
type(gpuemit_buffer) :: buffer
$(cat)
end subroutine
end
PROGRAM
}

cat >statements <<'STATEMENTS'
call buffer%create_from(context, a@)
call buffer%write(a@)
call buffer%read(a@)
print *, gpuemit_pack(a@, m@)
n = gpuemit_count(m@, stat=stat)
n = gpuemit_count(m@, kind=4)
call gpuemit_pack_into(a@, m@, b(:3))
call gpuemit_unpack_into(b(:3), m@, a@)
call gpuemit_merge_into(a@, 0, m@, b@)
call gpuemit_cshift_into(a@, 1, b@)
call gpuemit_eoshift_into(a@, 1, b@)
STATEMENTS

sed 's/@//g' statements | write_program
if "$1" "-I$2" -fsyntax-only main.f90 2>errors; then exit 1; fi
diff <(grep -oE '^[./]*main.f90:[0-9]+' errors | sort -u | wc -l) <(wc -l <statements)

# They all compile with sections, so it is the assumed size that is refused.
{
  echo 'if (command_argument_count() == 0) print *, gpuemit_count(m(:300), kind=1)'
  echo 'print *, gpuemit_count(m(:300), 1, 1)'
  sed 's/@/(:3)/g' statements
} | write_program
"$1" "-I$2" main.f90 -o main "${@:3}"
if ./main 2>errors || ./main along 2>>errors; then exit 1; fi
[[ $(grep -cF 'a count does not fit its kind' errors) == 2 ]]
