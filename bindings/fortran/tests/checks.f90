!> What the tests share: a context on the device that GPUEMIT_DEVICE names, and assertions.
module checks
  use, intrinsic :: iso_c_binding, only: c_float, c_int
  use gpuemit
  implicit none (type, external)
  private
  public :: context, stat, message, point, check, check_holds, check_failed, ints, room, mask

  type, bind(c) :: point
    real(c_float) :: x
    integer(c_int) :: id
  end type point

  type(gpuemit_context) :: context
  integer :: stat
  character(300) :: message

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    if (.not. holds) error stop "failed: " // what
  end subroutine check

  subroutine check_holds(buffer, expected, what)
    type(gpuemit_buffer), intent(in) :: buffer
    integer, intent(in) :: expected(:)
    character(*), intent(in) :: what
    integer :: found(size(expected))

    call check(buffer%length() == size(expected), what // ", length")
    call buffer%read(found)
    call check(all(found == expected), what)
  end subroutine check_holds

  !> Checks the last `stat` and `message`.
  subroutine check_failed(status, cause)
    integer, intent(in) :: status
    character(*), intent(in) :: cause

    call check(stat == status .and. index(message, cause) > 0, cause // ", not " // trim(message))
    message = ""
  end subroutine check_failed

  type(gpuemit_buffer) function ints(items)
    integer, intent(in) :: items(:)

    call ints%create_from(context, items)
  end function ints

  type(gpuemit_buffer) function room(capacity)
    integer, intent(in) :: capacity

    call room%create(context, GPUEMIT_INT32, capacity)
  end function room

  type(gpuemit_condition) function mask(flags)
    integer, intent(in) :: flags(:)

    mask = ints(flags) /= 0
  end function mask
end module checks
