!> No output or one for each item. Outputs are replaced, in input order, unless `append` or
!! `unordered` is true. Asking for `count`, how many were kept or added, makes a call wait.
!! With `grow`, created outputs grow to fit, and the call waits.
module gpuemit_compaction
  use, intrinsic :: iso_fortran_env, only: int64
  use gpuemit_buffers
  use gpuemit_c, append_flag => GPUEMIT_APPEND
  use gpuemit_conditions
  use gpuemit_support
  implicit none (type, external)
  private
  public :: gpuemit_compact, gpuemit_partition, gpuemit_indices, gpuemit_indices_by_row
  public :: gpuemit_append

  !> Copies the items that a condition keeps, of one buffer or an array of them. Each output may be
  !! its own input.
  interface gpuemit_compact
    module procedure compact_one, compact_columns
  end interface gpuemit_compact

  !> Adds all items of one buffer, or of an array of them, after another's; on overflow, none.
  interface gpuemit_append
    module procedure append_one, append_columns
  end interface gpuemit_append

  contains

  subroutine compact_one(input, keep, output, count, append, unordered, stat, errmsg, grow)
    type(gpuemit_buffer), intent(in) :: input, output
    type(gpuemit_condition), intent(in) :: keep
    integer(int64), intent(out), optional :: count
    class(*), intent(in), optional :: append, unordered, grow
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(held_condition) :: held

    if (.not. hold(keep, held, stat, errmsg)) return
    call release(held, c_gpuemit_compact(input%handle, held%handle, output%handle, &
        output_flags(append, unordered, grow=grow), count), stat, errmsg)
  end subroutine compact_one

  subroutine compact_columns(inputs, keep, outputs, count, append, unordered, stat, errmsg, grow)
    type(gpuemit_buffer), intent(in) :: inputs(:), outputs(:)
    type(gpuemit_condition), intent(in) :: keep
    integer(int64), intent(out), optional :: count
    class(*), intent(in), optional :: append, unordered, grow
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(held_condition) :: held

    if (unpaired(size(inputs), size(outputs), stat, errmsg)) return
    if (.not. hold(keep, held, stat, errmsg)) return
    call release(held, c_gpuemit_compact_columns(size(inputs), [inputs%handle], held%handle, &
        [outputs%handle], output_flags(append, unordered, grow=grow), count), stat, errmsg)
  end subroutine compact_columns

  !> Sends each item to one of two outputs.
  subroutine gpuemit_partition(input, keep, kept, rejected, count, append, unordered, stat, &
      errmsg, grow)
    type(gpuemit_buffer), intent(in) :: input, kept, rejected
    type(gpuemit_condition), intent(in) :: keep
    integer(int64), intent(out), optional :: count
    class(*), intent(in), optional :: append, unordered, grow
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(held_condition) :: held

    if (.not. hold(keep, held, stat, errmsg)) return
    call release(held, c_gpuemit_partition(input%handle, held%handle, kept%handle, &
        rejected%handle, output_flags(append, unordered, grow=grow), count), stat, errmsg)
  end subroutine gpuemit_partition

  !> Lists the positions of the items that a condition keeps, counting from `base` (1).
  subroutine gpuemit_indices(keep, output, count, base, append, unordered, stat, errmsg, grow)
    type(gpuemit_condition), intent(in) :: keep
    type(gpuemit_buffer), intent(in) :: output
    integer(int64), intent(out), optional :: count
    class(*), intent(in), optional :: base
    class(*), intent(in), optional :: append, unordered, grow
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(held_condition) :: held

    if (.not. hold(keep, held, stat, errmsg)) return
    call release(held, c_gpuemit_indices(held%handle, base_of(base), output%handle, &
        output_flags(append, unordered, grow=grow), count), stat, errmsg)
  end subroutine gpuemit_indices

  !> For a mask of shape (row_length, rows), lists the kept positions of mask(:, j) at the start of
  !! slots(:, j), and sets counts(j) to how many there are.
  subroutine gpuemit_indices_by_row(keep, row_length, slots, counts, count, base, stat, errmsg)
    type(gpuemit_condition), intent(in) :: keep
    class(*), intent(in) :: row_length
    type(gpuemit_buffer), intent(in) :: slots, counts
    integer(int64), intent(out), optional :: count
    class(*), intent(in), optional :: base
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(held_condition) :: held

    if (.not. hold(keep, held, stat, errmsg)) return
    call release(held, c_gpuemit_indices_by_row(held%handle, whole(row_length), base_of(base), &
        slots%handle, counts%handle, count), stat, errmsg)
  end subroutine gpuemit_indices_by_row

  subroutine append_one(input, output, count, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: input, output
    integer(int64), intent(out), optional :: count
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_append(input%handle, output%handle, count), stat, errmsg)
  end subroutine append_one

  subroutine append_columns(inputs, outputs, count, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: inputs(:), outputs(:)
    integer(int64), intent(out), optional :: count
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (unpaired(size(inputs), size(outputs), stat, errmsg)) return
    call report(c_gpuemit_append_columns(size(inputs), [inputs%handle], [outputs%handle], count), &
        stat, errmsg)
  end subroutine append_columns
end module gpuemit_compaction
