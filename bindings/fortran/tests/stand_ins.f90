!> Holds each stand-in against its intrinsic.
program test_stand_ins
  use, intrinsic :: iso_fortran_env, only: int8, int16, int64, logical_kinds, real64, real128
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
        call same(gpuemit_eoshift(a, by, 5, context), eoshift(a, by, 5), "eoshift with a boundary")
        call same(gpuemit_cshift(a, by, context), cshift(a, by), "cshift")
      end associate
    end do
  end subroutine integers

  !> Reals are compared by their bits.
  subroutine other_types()
    logical, parameter :: m(*) = [.true., .false., .true.]
    integer(int8), parameter :: bytes(*) = int([1, 2, 3], int8)
    complex(real64), parameter :: z(*) = cmplx([1, 2, 3], [4, 5, 6], real64)
    character(3), parameter :: words(*) = ["one", "two", "six"]
    real(real128) :: wide(2)

    call check(all(gpuemit_pack(bytes, m) == pack(bytes, m)), "bytes")
    call same(transfer(gpuemit_pack(z, m), [0]), transfer(pack(z, m), [0]), "complex")
    call same(transfer(gpuemit_cshift(z%re, 1), [0]), transfer(cshift(z%re, 1), [0]), "real")
    call check(all(gpuemit_eoshift(m, 1) .eqv. eoshift(m, 1)), "logical")
    call check(all(gpuemit_pack(words, m) == pack(words, m)), "character")
    call check(all(gpuemit_eoshift(words, -1) == eoshift(words, -1)), "blanks")
    call check(all(gpuemit_eoshift(words, 1, "end") == eoshift(words, 1, "end")), "a last word")
    call gpuemit_pack_into(real(bytes, real128), m, wide)
    call same(nint(wide), [1, 3], "quadruple precision")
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
    call gpuemit_pack_into(points, points%x > 0, kept, context=context)
    call same(kept%id, [7, 9], "records")
    call gpuemit_pack_into(points, points%id > 0, kept, needed, context, stat, message)
    call check_failed(GPUEMIT_OVERFLOW, "too small")
    call check(needed == 3, "the size needed")
    call gpuemit_pack_into(points, [.true.], kept, context=context, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "length")
    call gpuemit_cshift_into([1, 2, 3], 1, reals, context, stat, message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "output")
  end subroutine records_and_failures
end program test_stand_ins
