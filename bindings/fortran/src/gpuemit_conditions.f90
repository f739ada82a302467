!> Conditions. They are plain values, so that an expression leaves nothing to destroy: the library's
!! own condition is made when a call needs it, and ends with that call.
module gpuemit_conditions
  use, intrinsic :: iso_c_binding, only: c_associated, c_f_pointer, c_int, c_loc, c_null_ptr, c_ptr
  use, intrinsic :: iso_fortran_env, only: int8, int64, real64
  use gpuemit_c
  use gpuemit_support
  implicit none (type, external)
  private
  public :: gpuemit_condition, term, condition_of, condition_among, held_condition, hold, release
  public :: is_nonzero, is_finite, is_change, is_among, to_int, to_uint, to_real, to_column

  enum, bind(c)
    enumerator :: is_nonzero, is_finite, is_change, is_among, to_int, to_uint, to_real, to_column
    enumerator :: in_values, both, either, opposite
  end enum

  type :: term
    integer :: test
    type(c_ptr) :: column = c_null_ptr
    integer(c_int) :: comparison = 0
    type(c_ptr) :: other = c_null_ptr
    integer(int64) :: number = 0  !< An operand, or how many bytes there are.
    real(real64) :: real_number = 0
    character(256) :: bytes = ""
    type(array_info) :: values = array_info()  !< The condition has a copy of the bytes.
  end type term

  !> Which items to keep, as in `x > 0 .and. alive%nonzero()`. It reads its buffers when it is used.
  type :: gpuemit_condition
    private
    type(term), allocatable :: terms(:)  ! In postfix order.
    integer(int8), allocatable :: values(:)  ! Those of each term, in the same order.
    type(c_ptr) :: prepared = c_null_ptr
  contains
    procedure :: count => count_kept
    procedure :: prepare, destroy
    procedure, private :: intersection, union, complement
    generic :: operator(.and.) => intersection
    generic :: operator(.or.) => union
    generic :: operator(.not.) => complement
  end type gpuemit_condition

  type :: held_condition
    type(c_ptr) :: handle = c_null_ptr
    logical :: temporary = .false.
  end type held_condition

contains

  pure type(gpuemit_condition) function condition_of(test)
    type(term), intent(in) :: test

    allocate (condition_of%terms(1), source=test)
    allocate (condition_of%values(0))
  end function condition_of

  type(gpuemit_condition) function condition_among(column, values) result(among)
    type(c_ptr), intent(in) :: column
    type(array_info), intent(in) :: values
    integer(int8), pointer :: bytes(:)

    among = condition_of(term(in_values, column, values=values))
    if (bytes_of(values) == 0) return
    call c_f_pointer(values%address, bytes, [bytes_of(values)])
    among%values = bytes
  end function condition_among

  pure type(gpuemit_condition) function intersection(left, right)
    class(gpuemit_condition), intent(in) :: left, right

    allocate (intersection%terms, source=[terms_of(left), terms_of(right), term(both)])
    allocate (intersection%values, source=[values_of(left), values_of(right)])
  end function intersection

  pure type(gpuemit_condition) function union(left, right)
    class(gpuemit_condition), intent(in) :: left, right

    allocate (union%terms, source=[terms_of(left), terms_of(right), term(either)])
    allocate (union%values, source=[values_of(left), values_of(right)])
  end function union

  pure type(gpuemit_condition) function complement(operand)
    class(gpuemit_condition), intent(in) :: operand

    allocate (complement%terms, source=[terms_of(operand), term(opposite)])
    allocate (complement%values, source=values_of(operand))
  end function complement

  !> A condition that was never given a value tests no buffer, which the library then refuses.
  pure function terms_of(condition) result(terms)
    type(gpuemit_condition), intent(in) :: condition
    type(term), allocatable :: terms(:)

    if (allocated(condition%terms)) then
      terms = condition%terms
    else
      terms = [term(is_nonzero)]
    end if
  end function terms_of

  pure function values_of(condition) result(values)
    type(gpuemit_condition), intent(in) :: condition
    integer(int8), allocatable :: values(:)

    allocate (values(0))
    if (allocated(condition%values)) values = condition%values
  end function values_of

  !> Waits, and counts the items that the condition keeps.
  integer(int64) function count_kept(self, stat, errmsg)
    class(gpuemit_condition), intent(in) :: self
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(held_condition) :: held

    count_kept = 0
    if (.not. hold(self, held, stat, errmsg)) return
    call release(held, c_gpuemit_count(held%handle, count_kept), stat, errmsg)
  end function count_kept

  !> Makes the library's condition once, for many small calls. It lasts until `destroy`, or until
  !! one of its buffers ends.
  subroutine prepare(self, stat, errmsg)
    class(gpuemit_condition), intent(inout) :: self
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(held_condition) :: held

    if (hold(self, held, stat, errmsg)) self%prepared = held%handle
  end subroutine prepare

  !> Undoes `prepare`.
  subroutine destroy(self, stat, errmsg)
    class(gpuemit_condition), intent(inout) :: self
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_condition_destroy(self%prepared), stat, errmsg)
    self%prepared = c_null_ptr
  end subroutine destroy

  !> Gets the library's handle for one call, and returns whether it could.
  logical function hold(condition, held, stat, errmsg)
    type(gpuemit_condition), intent(in) :: condition
    type(held_condition), intent(out) :: held
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: status, last

    hold = .false.
    if (refused(.not. allocated(condition%terms), "the condition has no value", stat, &
        errmsg)) return
    held = held_condition(condition%prepared, temporary=.not. c_associated(condition%prepared))
    if (held%temporary) then
      if (refused(any(mistyped(condition%terms)), &
          "among: the values differ in type or kind from the buffer", stat, errmsg)) return
    end if
    status = GPUEMIT_OK
    last = size(condition%terms)
    if (held%temporary) status = make(condition, last, held%handle)
    call report(status, stat, errmsg)
    hold = status == GPUEMIT_OK
  end function hold

  !> A column that is no buffer is left for the library to report.
  impure elemental logical function mistyped(it)
    type(term), intent(in) :: it
    integer(c_int) :: type

    mistyped = .false.
    if (it%test /= in_values) return
    if (c_gpuemit_buffer_describe(it%column, type) /= GPUEMIT_OK) return
    mistyped = .not. agrees(it%values, type) .or. &
        8 * it%values%element_bytes /= max(bits_of(type), 8)
  end function mistyped

  !> Reports the status of the call that used a held condition, and lets go of that.
  subroutine release(held, status, stat, errmsg)
    type(held_condition), intent(in) :: held
    integer(c_int), intent(in) :: status
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(status, stat, errmsg)
    if (held%temporary) call report(c_gpuemit_condition_destroy(held%handle))
  end subroutine release

  !> Makes the condition that ends at `last`, and moves `last` to just before its first term.
  recursive integer function make(condition, last, made) result(status)
    type(gpuemit_condition), intent(in) :: condition
    integer, intent(inout) :: last
    type(c_ptr), intent(out) :: made
    type(c_ptr) :: left, right
    integer :: test

    made = c_null_ptr
    test = condition%terms(last)%test
    last = last - 1
    if (test < both) then
      status = make_test(condition%terms(last + 1), &
          condition%values(sum(bytes_of(condition%terms(:last)%values)) + 1:), made)
      return
    end if
    left = c_null_ptr
    status = make(condition, last, right)
    if (status == GPUEMIT_OK .and. test /= opposite) status = make(condition, last, left)
    if (status == GPUEMIT_OK) then
      if (test == both) status = c_gpuemit_condition_and(left, right, made)
      if (test == either) status = c_gpuemit_condition_or(left, right, made)
      if (test == opposite) status = c_gpuemit_condition_not(right, made)
    end if
    call report(c_gpuemit_condition_destroy(left))
    call report(c_gpuemit_condition_destroy(right))
  end function make

  integer function make_test(it, values, made) result(status)
    type(term), intent(in), target :: it
    integer(int8), intent(in), target :: values(*)
    type(c_ptr), intent(out) :: made

    select case (it%test)
    case (is_finite)
      status = c_gpuemit_condition_finite(it%column, made)
    case (is_change)
      status = c_gpuemit_condition_changes(it%column, made)
    case (is_among)
      status = c_gpuemit_condition_among_bytes(it%column, c_loc(it%bytes), it%number, made)
    case (in_values)
      status = c_gpuemit_condition_among(it%column, c_loc(values), it%values%elements, made)
    case (to_int)
      status = c_gpuemit_condition_compare_int(it%column, it%comparison, it%number, made)
    case (to_uint)
      status = c_gpuemit_condition_compare_uint(it%column, it%comparison, it%number, made)
    case (to_real)
      status = c_gpuemit_condition_compare_real(it%column, it%comparison, it%real_number, made)
    case (to_column)
      status = c_gpuemit_condition_compare_columns(it%column, it%comparison, it%other, made)
    case default
      status = c_gpuemit_condition_nonzero(it%column, made)
    end select
  end function make_test
end module gpuemit_conditions
