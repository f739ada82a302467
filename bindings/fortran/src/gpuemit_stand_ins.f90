!> Stand-ins for intrinsics, on plain rank-1 arrays of any type, with LOGICAL masks of any kind.
!! They run on the CPU unless given a `context`. Results go into the caller's own array.
module gpuemit_stand_ins
  use, intrinsic :: iso_c_binding, only: c_ptr
  use, intrinsic :: iso_fortran_env, only: int32, int64
  use gpuemit_buffers
  use gpuemit_c
  use gpuemit_compaction, only: gpuemit_compact
  use gpuemit_conditional_writes, only: gpuemit_unpack_where
  use gpuemit_conditions
  use gpuemit_contexts
  use gpuemit_moves
  use gpuemit_support
  implicit none (type, external)
  private
  public :: gpuemit_count, gpuemit_pack_into, gpuemit_unpack_into, gpuemit_eoshift_into
  public :: gpuemit_cshift_into

  !> The arrays of one call, as buffers. Those that the call does not have stay null.
  type :: loan
    type(gpuemit_buffer) :: input, output, mask
    type(gpuemit_condition) :: keep
  end type loan

contains

  !> COUNT(mask, kind=int64).
  integer(int64) function gpuemit_count(mask, context, stat, errmsg)
    type(*), intent(in), contiguous, target :: mask(:)
    type(gpuemit_context), intent(in), optional :: context
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(loan) :: lent

    gpuemit_count = 0
    if (lend(lent, context, mask=info_of(mask), stat=stat, errmsg=errmsg)) then
      gpuemit_count = lent%keep%count(stat, errmsg)
    end if
    call take_back(lent)
  end function gpuemit_count

  !> packed(:count) = PACK(array, mask). If `packed` is too small, `count` is the size it needs.
  subroutine gpuemit_pack_into(array, mask, packed, count, context, stat, errmsg)
    type(*), intent(in), contiguous, target :: array(:), mask(:)
    type(*), intent(inout), contiguous, target :: packed(:)
    integer(int64), intent(out), optional :: count
    type(gpuemit_context), intent(in), optional :: context
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(loan) :: lent

    ! A call on host memory always waits, with or without a count.
    if (lend(lent, context, info_of(array), info_of(packed), info_of(mask), stat, errmsg)) then
      call gpuemit_compact(lent%input, lent%keep, lent%output, count, stat=stat, errmsg=errmsg)
    end if
    call take_back(lent)
  end subroutine gpuemit_pack_into

  !> field = UNPACK(vector, mask, field).
  subroutine gpuemit_unpack_into(vector, mask, field, context, stat, errmsg)
    type(*), intent(in), contiguous, target :: vector(:), mask(:)
    type(*), intent(inout), contiguous, target :: field(:)
    type(gpuemit_context), intent(in), optional :: context
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(loan) :: lent

    if (lend(lent, context, info_of(vector), info_of(field), info_of(mask), stat, errmsg)) then
      call gpuemit_unpack_where(lent%input, lent%keep, lent%output, stat, errmsg)
    end if
    call take_back(lent)
  end subroutine gpuemit_unpack_into

  !> shifted = EOSHIFT(array, shift, boundary). For a bind(c) type the default is zero bytes.
  subroutine gpuemit_eoshift_into(array, shift, shifted, boundary, context, stat, errmsg)
    type(*), intent(in), contiguous, target :: array(:)
    class(*), intent(in) :: shift
    type(*), intent(inout), contiguous, target :: shifted(:)
    type(*), intent(in), contiguous, optional :: boundary(..)
    type(gpuemit_context), intent(in), optional :: context
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(loan) :: lent
    type(array_info) :: about

    about = info_of(array)
    if (lend(lent, context, about, info_of(shifted), stat=stat, errmsg=errmsg)) then
      if (present(boundary)) then
        call gpuemit_shift(lent%input, shift, lent%output, boundary, stat, errmsg)
      else if (about%text) then
        call gpuemit_shift(lent%input, shift, lent%output, spread(" ", 1, about%element_bytes), &
            stat, errmsg)
      else
        call gpuemit_shift(lent%input, shift, lent%output, stat=stat, errmsg=errmsg)
      end if
    end if
    call take_back(lent)
  end subroutine gpuemit_eoshift_into

  !> shifted = CSHIFT(array, shift).
  subroutine gpuemit_cshift_into(array, shift, shifted, context, stat, errmsg)
    type(*), intent(in), contiguous, target :: array(:)
    class(*), intent(in) :: shift
    type(*), intent(inout), contiguous, target :: shifted(:)
    type(gpuemit_context), intent(in), optional :: context
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(loan) :: lent

    if (lend(lent, context, info_of(array), info_of(shifted), stat=stat, errmsg=errmsg)) then
      call gpuemit_rotate(lent%input, shift, lent%output, stat, errmsg)
    end if
    call take_back(lent)
  end subroutine gpuemit_cshift_into

  !> Registers the arrays that are given, and returns whether it could.
  logical function lend(lent, context, input, output, mask, stat, errmsg)
    type(loan), intent(out) :: lent
    type(gpuemit_context), intent(in), optional :: context
    type(array_info), intent(in), optional :: input, output, mask
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(gpuemit_buffer) :: flags
    type(c_ptr) :: device

    device = host_context()
    if (present(context)) device = context%handle
    lend = .true.
    call register(lent%input, input, GPUEMIT_READ_ONLY)
    call register(lent%output, output, 0)
    call register(lent%mask, mask, GPUEMIT_READ_ONLY)
    if (.not. (lend .and. present(mask))) return
    flags = lent%mask
    ! No scalar is as wide as the widest LOGICAL, but its first word tells its value.
    if (mask%element_bytes > 8) flags = lent%mask%field(0, GPUEMIT_INT64)
    lent%keep = flags%nonzero()

  contains

    subroutine register(buffer, about, access)
      type(gpuemit_buffer), intent(inout) :: buffer
      type(array_info), intent(in), optional :: about
      integer(int32), intent(in) :: access

      if (.not. (lend .and. present(about))) return
      call adopt(buffer, device, about, access, stat=stat, errmsg=errmsg)
      if (present(stat)) lend = stat == GPUEMIT_OK
    end subroutine register
  end function lend

  subroutine take_back(lent)
    type(loan), intent(inout) :: lent

    call lent%input%destroy()
    call lent%output%destroy()
    call lent%mask%destroy()
  end subroutine take_back
end module gpuemit_stand_ins
