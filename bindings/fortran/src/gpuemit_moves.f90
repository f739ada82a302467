!> Conditional writes, and moves of whole arrays. An `item` is a scalar of the output's type and
!! kind, or an array of as many as its width; for bits it is one byte, such as a logical(c_bool).
module gpuemit_moves
  use, intrinsic :: iso_fortran_env, only: int64
  use gpuemit_buffers
  use gpuemit_c
  use gpuemit_conditions
  use gpuemit_support
  implicit none (type, external)
  private
  public :: gpuemit_mask, gpuemit_fill_where, gpuemit_copy_where, gpuemit_unpack_where
  public :: gpuemit_fill, gpuemit_copy, gpuemit_shift, gpuemit_rotate, gpuemit_gather
  public :: gpuemit_scatter

contains

  !> Replaces the output, of any type, with 1 for each kept item and 0 for the others.
  subroutine gpuemit_mask(keep, output, stat, errmsg)
    type(gpuemit_condition), intent(in) :: keep
    type(gpuemit_buffer), intent(in) :: output
    integer, intent(out), optional :: stat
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
    integer, intent(out), optional :: stat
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
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(held_condition) :: held

    if (.not. hold(keep, held, stat, errmsg)) return
    call release(held, c_gpuemit_copy_where(input%handle, held%handle, output%handle), stat, errmsg)
  end subroutine gpuemit_copy_where

  !> output = UNPACK(input, keep, output).
  subroutine gpuemit_unpack_where(input, keep, output, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: input, output
    type(gpuemit_condition), intent(in) :: keep
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(held_condition) :: held

    if (.not. hold(keep, held, stat, errmsg)) return
    call release(held, c_gpuemit_unpack(input%handle, held%handle, output%handle), stat, errmsg)
  end subroutine gpuemit_unpack_where

  !> Replaces the output with `length` copies of an item.
  subroutine gpuemit_fill(item, length, output, stat, errmsg)
    type(*), intent(in), contiguous, target :: item(..)
    class(*), intent(in) :: length
    type(gpuemit_buffer), intent(in) :: output
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(array_info) :: one

    one = info_of(item)
    if (unlike(output, one, stat, errmsg)) return
    call report(c_gpuemit_fill(one%address, bytes_of(one), whole(length), output%handle), stat, &
        errmsg)
  end subroutine gpuemit_fill

  !> output = input, with any overlap.
  subroutine gpuemit_copy(input, output, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: input, output
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_copy(input%handle, output%handle), stat, errmsg)
  end subroutine gpuemit_copy

  !> output = EOSHIFT(input, shift, boundary), where the default boundary is zero bytes.
  subroutine gpuemit_shift(input, shift, output, boundary, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: input, output
    class(*), intent(in) :: shift
    type(*), intent(in), contiguous, target, optional :: boundary(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(array_info) :: edge

    if (present(boundary)) then
      edge = info_of(boundary)
      if (unlike(output, edge, stat, errmsg)) return
    end if
    call report(c_gpuemit_shift(input%handle, whole(shift), edge%address, bytes_of(edge), &
        output%handle), stat, errmsg)
  end subroutine gpuemit_shift

  !> output = CSHIFT(input, shift).
  subroutine gpuemit_rotate(input, shift, output, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: input, output
    class(*), intent(in) :: shift
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_rotate(input%handle, whole(shift), output%handle), stat, errmsg)
  end subroutine gpuemit_rotate

  !> output = input(indices), where the first item's index is `base` (1).
  subroutine gpuemit_gather(input, indices, output, base, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: input, indices, output
    class(*), intent(in), optional :: base
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_gather(input%handle, indices%handle, base_of(base), output%handle), &
        stat, errmsg)
  end subroutine gpuemit_gather

  !> output(indices) = input, where the first place's index is `base` (1).
  subroutine gpuemit_scatter(input, indices, output, base, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: input, indices, output
    class(*), intent(in), optional :: base
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_scatter(input%handle, indices%handle, base_of(base), output%handle), &
        stat, errmsg)
  end subroutine gpuemit_scatter

  !> Refuses an item of another type. The library checks its size.
  logical function unlike(output, item, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: output
    type(array_info), intent(in) :: item
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64) :: items

    unlike = misfits(output, item, items, stat=stat, errmsg=errmsg)
  end function unlike
end module gpuemit_moves
