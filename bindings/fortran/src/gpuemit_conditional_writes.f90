!> Writes to the places that a condition keeps. An `item` is a scalar of the output's type and kind,
!! or an array of as many as its width; for bits it is one byte, such as a logical(c_bool).
module gpuemit_conditional_writes
  use gpuemit_buffers
  use gpuemit_c
  use gpuemit_conditions
  use gpuemit_support
  implicit none (type, external)
  private
  public :: gpuemit_mask, gpuemit_fill_where, gpuemit_copy_where, gpuemit_unpack_where
  public :: gpuemit_merge_where

contains

  !> Replaces the output, of any type, with 1 for each kept item and 0 for the others.
  subroutine gpuemit_mask(keep, output, stat, errmsg)
    type(gpuemit_condition), intent(in) :: keep
    type(gpuemit_buffer), intent(in) :: output
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(held_condition) :: held

    if (.not. hold(keep, held, stat, errmsg)) return
    call release(held, c_gpuemit_mask(held%handle, output%handle), stat, errmsg)
  end subroutine gpuemit_mask

  !> WHERE (keep) output = item, and ELSEWHERE output = otherwise if that is given.
  subroutine gpuemit_fill_where(keep, item, output, otherwise, stat, errmsg)
    type(gpuemit_condition), intent(in) :: keep
    type(*), intent(in), contiguous, target :: item(..)
    type(gpuemit_buffer), intent(in) :: output
    type(*), intent(in), contiguous, target, optional :: otherwise(..)
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(array_info) :: one, other
    type(held_condition) :: held

    one = info_of(item)
    if (unlike(output, one, stat, errmsg)) return
    if (present(otherwise)) then
      other = info_of(otherwise)
      if (unlike(output, other, stat, errmsg)) return
      if (refused(bytes_of(other) /= bytes_of(one), "otherwise: differs in size from item", stat, &
          errmsg)) return
    end if
    if (.not. hold(keep, held, stat, errmsg)) return
    call release(held, c_gpuemit_fill_where(held%handle, one%address, other%address, &
        bytes_of(one), output%handle), stat, errmsg)
  end subroutine gpuemit_fill_where

  !> WHERE (keep) output = input.
  subroutine gpuemit_copy_where(input, keep, output, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: input, output
    type(gpuemit_condition), intent(in) :: keep
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(held_condition) :: held

    if (.not. hold(keep, held, stat, errmsg)) return
    call release(held, c_gpuemit_copy_where(input%handle, held%handle, output%handle), stat, errmsg)
  end subroutine gpuemit_copy_where

  !> output = MERGE(kept, otherwise, keep). The output is replaced, and may be either input.
  subroutine gpuemit_merge_where(kept, otherwise, keep, output, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: kept, otherwise, output
    type(gpuemit_condition), intent(in) :: keep
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(held_condition) :: held

    if (.not. hold(keep, held, stat, errmsg)) return
    call release(held, c_gpuemit_merge(kept%handle, otherwise%handle, held%handle, &
        output%handle), stat, errmsg)
  end subroutine gpuemit_merge_where

  !> output = UNPACK(input, keep, output).
  subroutine gpuemit_unpack_where(input, keep, output, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: input, output
    type(gpuemit_condition), intent(in) :: keep
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(held_condition) :: held

    if (.not. hold(keep, held, stat, errmsg)) return
    call release(held, c_gpuemit_unpack(input%handle, held%handle, output%handle), stat, errmsg)
  end subroutine gpuemit_unpack_where
end module gpuemit_conditional_writes
