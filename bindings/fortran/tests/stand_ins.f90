!> Particular cases of the stand-ins. against_intrinsics.f90 has the random ones.
program test_stand_ins
  use, intrinsic :: iso_fortran_env, only: int8, int16, int64, logical_kinds, real64
  use checks
  use gpuemit
  implicit none (type, external)
  integer, parameter :: sizes(*) = [0, 1, 2, 63, 1000, 300001]
  integer :: i

  call context%create()
  call random_init(repeatable=.true., image_distinct=.false.)
  do i = 1, size(sizes)
    call integers(sizes(i))
  end do
  call other_types()
  call masks_of_every_kind()
  call records_and_failures()
  call allocatable_components_are_refused()
  call empty_sections(1)
  call text_of_any_length(0)
  call text_of_any_length(70000)
  call records_and_components(3)
  call records_and_components(200)
  call outputs_may_be_inputs(5)
  call outputs_may_be_inputs(100000)
  call bad_arguments_are_refused()
  call kinds_of_counts()
  call optional_arguments_pass_through(reshape([1, 2, 3, 4], [2, 2]))
  call a_use_statement_switches()
  call pure_and_concurrent()
  call context%destroy()

contains

  subroutine same(found, expected, what)
    integer, intent(in) :: found(:), expected(:)
    character(*), intent(in) :: what

    call check(size(found) == size(expected), what // ", size")
    call check(all(found == expected), what)
  end subroutine same

  subroutine integers(n)
    integer, intent(in) :: n
    integer, parameter :: shifts(*) = [0, 1, -1, 17, -1000, 400000]
    integer, allocatable :: a(:)
    real, allocatable :: chance(:)
    logical, allocatable :: m(:)
    integer :: k

    allocate (chance(n))
    call random_number(chance)
    a = int(1e6 * chance)
    m = mod(a, 2) == 0
    call check(gpuemit_count(m, context) == count(m), "count")
    call same(gpuemit_pack(a, m, context=context), pack(a, m), "pack")
    call same(gpuemit_pack(a, m, -a, context), pack(a, m, -a), "pack with a vector")
    call same(gpuemit_pack(a(n:1:-2), m(::2), context=context), pack(a(n:1:-2), m(::2)), "sections")
    call same(gpuemit_unpack(a, m, -a, context), unpack(a, m, -a), "unpack")
    call same(gpuemit_unpack(a, m, 7, context), unpack(a, m, 7), "unpack over a scalar")
    do k = 1, size(shifts)
      associate (by => shifts(k))
        call same(gpuemit_eoshift(a, by, context=context), eoshift(a, by), "eoshift")
        call same(gpuemit_eoshift(a, by, 5, 1, context), eoshift(a, by, 5), "a boundary")
        call same(gpuemit_cshift(a, by, context=context), cshift(a, by), "cshift")
      end associate
    end do
  end subroutine integers

  !> Reals are compared by their bits.
  subroutine other_types()
    logical, parameter :: m(*) = [.true., .false., .true.]
    integer(int8), parameter :: bytes(*) = int([1, 2, 3], int8)
    complex(real64), parameter :: z(*) = cmplx([1, 2, 3], [4, 5, 6], real64)
    character(3), parameter :: words(*) = ["one", "two", "six"]
    character(3) :: list(3)
    character(5) :: edge

    call check(all(gpuemit_pack(bytes, m) == pack(bytes, m)), "bytes")
    call same(transfer(gpuemit_pack(z, m), [0]), transfer(pack(z, m), [0]), "complex")
    call same(transfer(gpuemit_cshift(z%re, 1), [0]), transfer(cshift(z%re, 1), [0]), "real")
    call check(all(gpuemit_eoshift(m, 1) .eqv. eoshift(m, 1)), "logical")
    call check(all(gpuemit_pack(words, m) == pack(words, m)), "character")
    call check(all(gpuemit_eoshift(words, -1) == eoshift(words, -1)), "blanks")
    call check(all(gpuemit_eoshift(words, 1, "end") == eoshift(words, 1, "end")), "a last word")
    call check(all(gpuemit_unpack(words, m, "") == ["one", "   ", "two"]), "a short field")
    call check(all(gpuemit_eoshift(words, 2, "seven") == ["six", "sev", "sev"]), "a long boundary")
    call check(all(gpuemit_merge(words, "no!", m) == ["one", "no!", "six"]), "a literal")
    edge = "a pen"
    call check(all(gpuemit_eoshift(words, 3, edge(3:)) == "pen"), "a substring")
    call check(all(gpuemit_eoshift(words, 3, trim(edge(:2)) // "ll") == "all"), "an expression")
    call check(all(gpuemit_merge("yes", "no!", m) == ["yes", "no!", "yes"]), "two literals")
    list = words
    call check(all(gpuemit_pack(list(:)(2:3), m) == ["ne", "ix"]), "packed substrings")
    call check(all(gpuemit_cshift(list(:)(2:3), 1) == ["wo", "ix", "ne"]), "rotated substrings")
    call check(all(gpuemit_pack(list // trim(edge), m) == list(::2) // edge), "joined text")
  end subroutine other_types

  subroutine masks_of_every_kind()
    integer, parameter :: a(*) = [1, 2, 3, 4, 5], widest = maxval(logical_kinds)
    logical, parameter :: m(*) = [.true., .false., .false., .true., .true.]

    call same(gpuemit_pack(a, logical(m, int8), context=context), [1, 4, 5], "1 byte")
    call same(gpuemit_pack(a, logical(m, int16), context=context), [1, 4, 5], "2 bytes")
    call same(gpuemit_pack(a, logical(m, int64), context=context), [1, 4, 5], "8 bytes")
    call same(gpuemit_pack(a, logical(m, widest), context=context), [1, 4, 5], "the widest")
  end subroutine masks_of_every_kind

  subroutine records_and_failures()
    type(point) :: points(3), kept(2)
    integer(int64) :: needed
    real :: reals(3)

    points = [point(1, 7), point(-2, 8), point(3, 9)]
    call gpuemit_pack_into(points, points%x > 0, kept, context=context, as_bytes=.true.)
    call same(kept%id, [7, 9], "records")
    call gpuemit_pack_into(points, points%id > 0, kept, needed, context, stat, message, .true.)
    call check_failed(GPUEMIT_OVERFLOW, "too small")
    call check(needed == 3, "the size needed")
    call gpuemit_pack_into(points, [.true.], kept, stat=stat, errmsg=message, as_bytes=.true.)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "length")
    call gpuemit_cshift_into([1, 2, 3], 1, reals, context, stat, message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "output")
  end subroutine records_and_failures

  subroutine allocatable_components_are_refused()
    type :: track
      real, allocatable :: path(:)
    end type track
    logical, parameter :: m(*) = [.true., .true.]
    type(track) :: tracks(2), found(2)
    type(gpuemit_buffer) :: buffer

    allocate (tracks(1)%path(3), tracks(2)%path(1))
    call gpuemit_pack_into(tracks, m, found, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "gpuemit_pack: packed: is of a derived type")
    call gpuemit_unpack_into(tracks, m, found, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "gpuemit_unpack: field: is of a derived type")
    call gpuemit_merge_into(tracks, tracks, m, found, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "gpuemit_merge: merged: is of a derived type")
    call gpuemit_cshift_into(tracks, 1, found, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "gpuemit_cshift: shifted: is of a derived type")
    call gpuemit_eoshift_into(tracks, 1, found, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "gpuemit_eoshift: shifted: is of a derived type")
    call buffer%create_from(context, tracks)
    call buffer%read(found, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "read: array: is of a derived type")
    call check(.not. (allocated(found(1)%path) .or. allocated(found(2)%path)), "one owner")
  end subroutine allocatable_components_are_refused

  subroutine empty_sections(n)
    integer, intent(in) :: n
    integer :: a(4), grid(4, 4)
    logical :: m(4)

    a = 1
    grid = 1
    m = .true.
    call check(size(gpuemit_pack(a(3:n), m(3:n))) == 0, "an empty section")
    call check(size(gpuemit_pack(grid(4:n, 4:n), .true.)) == 0, "two empty extents")
  end subroutine empty_sections

  !> No buffer has items of no bytes, and the library moves those of over 64 KiB in pieces.
  subroutine text_of_any_length(n)
    integer, intent(in) :: n
    logical, parameter :: m(*) = [.true., .false., .true.]
    character(n) :: words(3)

    words = [repeat("a", n), repeat("b", n), repeat("c", n)]
    call check(size(gpuemit_pack(words, m, context=context)) == 2, "words kept")
    call check(len(gpuemit_pack(words, m)) == n, "their length")
    call check(all(gpuemit_pack(words, m) == words(::2)), "packed text")
    call check(all(gpuemit_unpack(words, m, words) == words([1, 2, 2])), "unpacked text")
    call check(all(gpuemit_cshift(words, 1, 1, context) == words([2, 3, 1])), "rotated text")
    call check(all(gpuemit_eoshift(words, 3) == ""), "shifted text")
    call check(all(gpuemit_merge(words, words(1), m) == words([1, 1, 3])), "merged text")
  end subroutine text_of_any_length

  subroutine records_and_components(n)
    integer, intent(in) :: n
    type :: cell
      integer :: id
      logical :: alive
      real(real64) :: mass
    end type cell
    type(cell), parameter :: none = cell(-1, .false., 0)
    type(cell), allocatable, target :: cells(:, :)
    type(cell), allocatable :: found(:, :), wanted(:, :), list(:)
    integer, pointer :: ids(:, :)
    integer :: k, kept

    allocate (cells(n, n), found(n, n), wanted(n, n))
    cells(:, :) = reshape([(cell(k, mod(k, 3) == 0, k), k = 1, n * n)], [n, n])
    ids => cells%id
    call same(gpuemit_pack(cells%id, cells%alive), pack(cells%id, cells%alive), "components")
    call same(gpuemit_pack(ids, cells%alive), pack(cells%id, cells%alive), "a pointer to them")
    call same([gpuemit_cshift(ids, cells(:, 1)%id)], [cshift(ids, cells(:, 1)%id)], "as shifts")
    call same(gpuemit_count(cells%alive, 2), count(cells%alive, 2), "as a mask")

    found = cells
    call gpuemit_eoshift_into(cells, -1, found, none, context, dim=2, as_bytes=.true.)
    wanted = eoshift(cells, -1, none, 2)
    call same([found%id], [wanted%id], "shifted records")
    call gpuemit_merge_into(cells, none, cells%alive, found, context, as_bytes=.true.)
    wanted = merge(cells, none, cells%alive)
    call same([found%id], [wanted%id], "merged records")
    call gpuemit_cshift_into(cells%id, 1, found%id, context)
    call same([found%id], [cshift(cells%id, 1)], "into components")
    call check(all(found%alive .eqv. wanted%alive), "the other components")
    allocate (list(n * n))
    call gpuemit_pack_into(cells, cells%alive, list, kept, context, as_bytes=.true.)
    call same(list(:kept)%id, pack(cells%id, cells%alive), "packed records")
  end subroutine records_and_components

  subroutine outputs_may_be_inputs(n)
    integer, intent(in) :: n
    integer, allocatable, target :: a(:)
    integer, allocatable :: wanted(:)
    integer, pointer :: alias(:)
    integer :: k, kept

    allocate (a, source=[(k, k = 1, n)])
    alias => a
    wanted = cshift(a, 2)
    call gpuemit_cshift_into(a, 2, alias, context)
    call same(a, wanted, "rotated in place")
    wanted = [a(1), eoshift(a(:n - 1), -1)]
    call gpuemit_eoshift_into(a(:n - 1), -1, alias(2:), context=context)
    call same(a, wanted, "shifted over itself")
    wanted = merge(-a, a, a > 2)
    call gpuemit_merge_into(-a, a, a > 2, alias, context)
    call same(a, wanted, "merged in place")
    wanted = pack(a, mod(a, 2) /= 0)
    call gpuemit_pack_into(a, mod(a, 2) /= 0, alias, kept, context)
    call same(a(:kept), wanted, "packed in place")
    a = [(k, k = 1, n)]
    a = gpuemit_merge(a(n:1:-1), a, a > 0)
    call same(a, [(k, k = n, 1, -1)], "assigned to an argument")
  end subroutine outputs_may_be_inputs

  subroutine bad_arguments_are_refused()
    integer :: grid(2, 3), out(2, 3), list(6)
    logical :: m(2, 3), flags(6)
    type(gpuemit_context) :: unopened

    grid = 1
    out = 7
    list = 1
    m = .true.
    call gpuemit_pack_into(m, grid, flags, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "gpuemit_pack: mask: is not LOGICAL")
    call gpuemit_pack_into(grid, transpose(m), list, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "mask: has length 3 along dimension 1, not 2")
    call gpuemit_unpack_into(list(:5), m, out, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_DATA, "vector: has 5 elements, and the mask needs 6")
    call gpuemit_cshift_into(grid, 1, out, stat=stat, errmsg=message, dim=3)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "dim: is 3, and the rank is 2")
    call gpuemit_cshift_into(grid, 1.0, out, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "shift: is not INTEGER")
    call gpuemit_cshift_into(grid, [1, 2], out, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "shift: has length 2")
    call gpuemit_eoshift_into(grid, 1, out, grid, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "boundary: has rank 2, not 1")
    call gpuemit_merge_into(grid, 0.0, m, out, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "fsource")
    call gpuemit_merge_into(grid, 0, m, out, unopened, stat, message)
    call check(stat /= GPUEMIT_OK .and. index(message, "context") > 0, "an unopened context")
    call check(all(out == 7), "a refused call writes nothing")
    call check(gpuemit_count(list, stat=stat, errmsg=message) == 0, "a refused count")
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "gpuemit_count: mask: is not LOGICAL")
  end subroutine bad_arguments_are_refused

  subroutine kinds_of_counts()
    logical, parameter :: m(2, 2) = .true.

    call check(kind(gpuemit_count(m)) == kind(0), "a default integer")
    call check(kind(gpuemit_count(m, 1_int8)) == kind(0), "default integers")
    call check(kind(gpuemit_count(m(:, 1))) == kind(0), "a default integer at rank 1")
    call check(kind(gpuemit_count(m, stat=stat)) == kind(0), "a default integer with stat")
    call check(kind(gpuemit_count(m, kind=int64)) == int64, "a kind")
    call check(gpuemit_count(m, kind=int64) == 4, "a count with a kind")
    call same(gpuemit_cshift([1, 2, 3], -huge(0_int64)), [3, 1, 2], "the longest shift")
  end subroutine kinds_of_counts

  subroutine optional_arguments_pass_through(a, dim, boundary, vector, status)
    integer, intent(in) :: a(:, :)
    integer, intent(in), optional :: dim, boundary, vector(:)
    integer, intent(out), optional :: status

    call same([gpuemit_cshift(a, 1, dim)], [2, 1, 4, 3], "an absent dim")
    call same([gpuemit_eoshift(a, 1, boundary, dim)], [2, 0, 4, 0], "an absent boundary")
    call same(gpuemit_pack(a, a > 2, vector), [3, 4], "an absent vector")
    call check(gpuemit_count([a] > 1, stat=status) == 3, "an absent stat")
  end subroutine optional_arguments_pass_through

  subroutine a_use_statement_switches()
    use gpuemit, only: pack => gpuemit_pack

    call same(pack([1, 2], [.false., .true.], context=context), [2], "a renamed stand-in")
  end subroutine a_use_statement_switches

  subroutine pure_and_concurrent()
    integer, allocatable :: a(:, :)
    integer :: sums(8), k

    allocate (a(5000, size(sums)))
    a = reshape([(mod(k, 11), k = 1, size(a))], shape(a))
    do concurrent (k = 1:size(sums))
      sums(k) = sum_of_rises(a(:, k)) + gpuemit_count(a(:, k) > 5)
    end do
    call same(sums, sum(a, 1, cshift(a, 1) > a) + count(a > 5, 1), "do concurrent")
  end subroutine pure_and_concurrent

  pure integer function sum_of_rises(a)
    integer, intent(in) :: a(:)

    sum_of_rises = sum(gpuemit_pack(a, gpuemit_cshift(a, 1) > a))
  end function sum_of_rises
end program test_stand_ins
