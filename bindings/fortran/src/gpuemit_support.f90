!> What the other modules share: errors, integers of any kind, text, and arrays of any type.
module gpuemit_support
  use, intrinsic :: iso_c_binding, only: c_bool, c_char, c_f_pointer, c_int, c_int64_t, &
      c_loc, c_null_ptr, c_ptr, c_size_t
  use, intrinsic :: iso_fortran_env, only: int32, int64
  use gpuemit_c
  implicit none (type, external)
  private
  public :: array_info, info_of, info_of_scalar, is_derived, is_temporary
  public :: bytes_of, width_of, bits_of, agrees, bytes_only
  public :: prefer_huge_pages, report, refused, text_of, whole, base_of, flag, output_flags
  public :: unpaired, announce, default_integer, store, truth, is_set

  !> Why an output of a derived type is refused. No compiler tells what components it has.
  character(*), parameter :: bytes_only = "is of a derived type, and would be copied as bytes. " &
      // "If the type has no allocatable component, pass as_bytes=.true."

  !> Mirrored in support.c. The defaults stand for an absent argument.
  type, bind(c) :: array_info
    type(c_ptr) :: address = c_null_ptr
    integer(c_int64_t) :: elements = 0
    integer(c_int64_t) :: element_bytes = 0
    integer(c_int) :: type = GPUEMIT_UINT8
    logical(c_bool) :: contiguous = .true.
    logical(c_bool) :: derived = .false.
  end type array_info

  interface
    subroutine describe(array, about) bind(c, name="gpuemit_fortran_describe")
      import
      type(*), intent(in), target :: array(..)
      type(array_info), intent(out) :: about
    end subroutine describe

    ! Not bind(c), so that it gets the compiler's own descriptor.
    logical(c_bool) function gpuemit_fortran_is_temporary(array)
      import
      type(*), intent(in), target :: array(..)
    end function gpuemit_fortran_is_temporary

    pure function is_derived(array) bind(c, name="gpuemit_fortran_is_derived")
      import
      type(*), intent(in) :: array(..)
      logical(c_bool) :: is_derived
    end function is_derived

    pure subroutine prefer_huge_pages(array) bind(c, name="gpuemit_fortran_prefer_huge_pages")
      import
      type(*), intent(inout) :: array(..)
    end subroutine prefer_huge_pages

    function strlen(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
      integer(c_size_t) :: strlen
    end function strlen
  end interface

contains

  type(array_info) function info_of(array)
    type(*), intent(in), target :: array(..)

    call describe(array, info_of)
  end function info_of

  type(array_info) function info_of_scalar(scalar) result(about)
    class(*), intent(in), target :: scalar

    include "scalar.inc"
    about = array_info(address_of(scalar), 1, storage_size(scalar, int64) / 8, derived=.true.)
  end function info_of_scalar

  type(c_ptr) function address_of(scalar)
    type(*), intent(in), target :: scalar

    address_of = c_loc(scalar)
  end function address_of

  !> Whether the compiler has passed a copy, which ends with the call.
  logical function is_temporary(array)
    type(*), intent(in), target :: array(..)

    is_temporary = .false.
    if (rank(array) > 0) is_temporary = gpuemit_fortran_is_temporary(array)
  end function is_temporary

  elemental integer(int64) function bytes_of(about)
    type(array_info), intent(in) :: about

    bytes_of = about%elements * about%element_bytes
  end function bytes_of

  !> How many scalars of a type one element holds.
  pure integer(int64) function width_of(about, type)
    type(array_info), intent(in) :: about
    integer(c_int), intent(in) :: type

    width_of = 8 * about%element_bytes / bits_of(type)
  end function width_of

  pure integer function bits_of(type)
    integer(c_int), intent(in) :: type

    select case (type)
    case (GPUEMIT_BIT)
      bits_of = 1
    case (GPUEMIT_INT16, GPUEMIT_UINT16, GPUEMIT_FLOAT16, GPUEMIT_BFLOAT16)
      bits_of = 16
    case (GPUEMIT_INT32, GPUEMIT_UINT32, GPUEMIT_FLOAT32)
      bits_of = 32
    case (GPUEMIT_INT64, GPUEMIT_UINT64, GPUEMIT_FLOAT64)
      bits_of = 64
    case default
      bits_of = 8
    end select
  end function bits_of

  !> Whether an array's elements can stand for a buffer's scalars. Records can stand for any, and
  !! 16-bit integers for the bits of half floats.
  pure logical function agrees(about, type)
    type(array_info), intent(in) :: about
    integer(c_int), intent(in) :: type
    integer(c_int), parameter :: reals(*) = [GPUEMIT_FLOAT32, GPUEMIT_FLOAT64]
    integer(c_int), parameter :: halves(*) = [GPUEMIT_FLOAT16, GPUEMIT_BFLOAT16]

    agrees = about%type == GPUEMIT_UINT8 .or. &
        ((any(reals == about%type) .eqv. any(reals == type)) .and. &
        (type == GPUEMIT_BIT .or. bits_of(type) == bits_of(about%type)))
    if (any(halves == about%type)) agrees = type == about%type
  end function agrees

  !> Hands on a C call's status as ALLOCATE would: without `stat`, a failure ends the program.
  subroutine report(status, stat, errmsg)
    integer(c_int), intent(in) :: status
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call store(int(status, int64), stat)
    if (status /= GPUEMIT_OK) call fail(status, text_of(c_gpuemit_last_error()), stat, errmsg)
  end subroutine report

  !> Reports a bad argument if `wrong` holds, and returns `wrong`.
  logical function refused(wrong, cause, stat, errmsg)
    logical, intent(in) :: wrong
    character(*), intent(in) :: cause
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    refused = wrong
    if (wrong) call fail(GPUEMIT_INVALID_ARGUMENT, cause, stat, errmsg)
  end function refused

  logical function unpaired(inputs, outputs, stat, errmsg)
    integer, intent(in) :: inputs, outputs
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    unpaired = refused(inputs /= outputs, "outputs: there must be one for each input", stat, errmsg)
  end function unpaired

  subroutine fail(status, cause, stat, errmsg)
    integer(c_int), intent(in) :: status
    character(*), intent(in) :: cause
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call announce(text_of(c_gpuemit_status_name(status)) // ": " // cause, present(stat), errmsg)
    call store(int(status, int64), stat)
  end subroutine fail

  !> Ends the program, unless the caller has a `stat` to hear of the failure by.
  pure subroutine announce(message, heard, errmsg)
    character(*), intent(in) :: message
    logical, intent(in) :: heard
    character(*), intent(inout), optional :: errmsg

    if (.not. heard) error stop message
    if (present(errmsg)) errmsg = message
  end subroutine announce

  function text_of(c_text) result(text)
    type(c_ptr), intent(in) :: c_text
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)

    call c_f_pointer(c_text, letters, [strlen(c_text)])
    allocate (character(size(letters)) :: text)
    text = transfer(letters, text)
  end function text_of

  !> An integer of any kind, or `otherwise` if it is absent.
  pure integer(int64) function whole(number, otherwise)
    class(*), intent(in), optional :: number
    integer(int64), intent(in), optional :: otherwise

    if (.not. present(number)) then
      whole = otherwise
      return
    end if
    include "whole.inc"
    error stop "gpuemit: an argument that must be an integer is not"
  end function whole

  !> Sets an integer of any kind, if it is present.
  pure subroutine store(value, number)
    integer(int64), intent(in) :: value
    class(*), intent(inout), optional :: number

    if (.not. present(number)) return
    include "store.inc"
    error stop "gpuemit: an argument that must be an integer is not"
  end subroutine store

  pure integer function default_integer(count)
    integer(int64), intent(in) :: count

    call store(count, default_integer)
  end function default_integer

  !> A logical of any kind.
  pure logical function truth(switch)
    class(*), intent(in) :: switch

    include "truth.inc"
    error stop "gpuemit: an argument that must be LOGICAL is not"
  end function truth

  pure logical function is_set(switch)
    class(*), intent(in), optional :: switch

    is_set = .false.
    if (present(switch)) is_set = truth(switch)
  end function is_set

  pure integer(int64) function base_of(base)
    class(*), intent(in), optional :: base

    base_of = whole(base, 1_int64)
  end function base_of

  pure integer(int32) function flag(wanted, bit)
    class(*), intent(in), optional :: wanted
    integer(c_int), intent(in) :: bit

    flag = merge(bit, 0, is_set(wanted))
  end function flag

  pure integer(int32) function output_flags(append, unordered, grow)
    class(*), intent(in), optional :: append, unordered, grow

    output_flags = flag(append, GPUEMIT_APPEND) + flag(unordered, GPUEMIT_UNORDERED) + &
        flag(grow, GPUEMIT_GROW)
  end function output_flags
end module gpuemit_support
