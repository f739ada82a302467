!> Run-time kernels. The body is C, so its `i` and its subscripts count from 0.
module gpuemit_kernels
  use, intrinsic :: iso_c_binding, only: c_int, c_null_char, c_null_ptr, c_ptr
  use, intrinsic :: iso_fortran_env, only: int32, int64
  use gpuemit_buffers
  use gpuemit_c
  use gpuemit_contexts
  use gpuemit_support
  implicit none (type, external)
  private
  public :: gpuemit_kernel

  !> A few lines of C, such as "if (x[i] < r) hits.emit(i + 1);", with the buffers and scalars that
  !! they name. Assignment copies the handle alone.
  type :: gpuemit_kernel
    type(c_ptr) :: handle = c_null_ptr  !< For the calls of gpuemit_c.
  contains
    procedure :: create, bind_input, bind_writable, bind_output, bind_offsets, bind_scalar
    procedure :: set_count, compile, run, destroy
  end type gpuemit_kernel

contains

  !> Makes a kernel from statements to run for each `i`, and any functions that they call.
  subroutine create(self, context, body, definitions, stat, errmsg)
    class(gpuemit_kernel), intent(out) :: self
    type(gpuemit_context), intent(in) :: context
    character(*), intent(in) :: body
    character(*), intent(in), optional :: definitions
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: before

    before = ""
    if (present(definitions)) before = definitions
    call report(c_gpuemit_kernel_create(context%handle, c_text(before), c_text(body), &
        self%handle), stat, errmsg)
  end subroutine create

  !> Names an array that the body reads as name[i], or name[i][k] if it is wide.
  subroutine bind_input(self, name, buffer, stat, errmsg)
    class(gpuemit_kernel), intent(in) :: self
    character(*), intent(in) :: name
    type(gpuemit_buffer), intent(in) :: buffer
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_kernel_bind_array(self%handle, c_text(name), buffer%handle, &
        GPUEMIT_READ_ONLY), stat, errmsg)
  end subroutine bind_input

  !> Names an array that the body may also write. The body then runs exactly once for each `i`.
  subroutine bind_writable(self, name, buffer, stat, errmsg)
    class(gpuemit_kernel), intent(in) :: self
    character(*), intent(in) :: name
    type(gpuemit_buffer), intent(in) :: buffer
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_kernel_bind_array(self%handle, c_text(name), buffer%handle, 0), stat, &
        errmsg)
  end subroutine bind_writable

  !> Names an output for name.emit(value). `most_per_item` is the most that one `i` emits; with 0
  !! there is no bound, and the body may run twice.
  subroutine bind_output(self, name, buffer, most_per_item, append, stat, errmsg, grow)
    class(gpuemit_kernel), intent(in) :: self
    character(*), intent(in) :: name
    type(gpuemit_buffer), intent(in) :: buffer
    class(*), intent(in) :: most_per_item
    class(*), intent(in), optional :: append, grow
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_kernel_bind_output(self%handle, c_text(name), buffer%handle, &
        whole(most_per_item), output_flags(append, grow=grow)), stat, errmsg)
  end subroutine bind_output

  !> Runs the body for each `k` from 0 below `count`, which is an expression in `i` and the bound
  !! names. The runs are shared evenly between threads. An empty one gives each `i` one run again.
  subroutine set_count(self, count, stat, errmsg)
    class(gpuemit_kernel), intent(in) :: self
    character(*), intent(in) :: count
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_kernel_set_count(self%handle, c_text(count)), stat, errmsg)
  end subroutine set_count

  !> Asks for the n + 1 offsets, from `base` (1), of each item's results in an output. Without
  !! `offsets` it asks for no more.
  subroutine bind_offsets(self, output_name, offsets, base, stat, errmsg)
    class(gpuemit_kernel), intent(in) :: self
    character(*), intent(in) :: output_name
    type(gpuemit_buffer), intent(in), optional :: offsets
    class(*), intent(in), optional :: base
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_kernel_bind_offsets(self%handle, c_text(output_name), base_of(base), &
        handle_of(offsets)), stat, errmsg)
  end subroutine bind_offsets

  !> Names a constant of the value's type and kind, or of an unsigned `type` of its size. Another
  !! value of the same kind never compiles again.
  subroutine bind_scalar(self, name, value, type, stat, errmsg)
    class(gpuemit_kernel), intent(in) :: self
    character(*), intent(in) :: name
    type(*), intent(in), contiguous, target :: value(..)
    integer(c_int), intent(in), optional :: type
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(array_info) :: about
    integer(c_int) :: scalar

    about = info_of(value)
    scalar = about%type
    if (present(type)) scalar = type
    if (refused(.not. agrees(about, scalar), "value: differs in type or kind from type", stat, &
        errmsg)) return
    call report(c_gpuemit_kernel_bind_scalar(self%handle, c_text(name), scalar, about%address, &
        bytes_of(about)), stat, errmsg)
  end subroutine bind_scalar

  !> Compiles for the present bindings, ahead of the first run.
  subroutine compile(self, unordered, stat, errmsg)
    class(gpuemit_kernel), intent(in) :: self
    class(*), intent(in), optional :: unordered
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_kernel_compile(self%handle, output_flags(unordered=unordered)), stat, &
        errmsg)
  end subroutine compile

  !> Runs the body `items` times: an integer, or a buffer whose length is read on the device.
  !! Asking for `count`, how many went to the output bound first, makes it wait.
  subroutine run(self, items, count, unordered, stat, errmsg, grow)
    class(gpuemit_kernel), intent(in) :: self
    class(*), intent(in) :: items
    integer(int64), intent(out), optional :: count
    class(*), intent(in), optional :: unordered, grow
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int32) :: flags

    flags = output_flags(unordered=unordered, grow=grow)
    select type (items)
    class is (gpuemit_buffer)
      call report(c_gpuemit_kernel_run_over(self%handle, items%handle, flags, count), stat, errmsg)
    class default
      call report(c_gpuemit_kernel_run(self%handle, whole(items), flags, count), stat, errmsg)
    end select
  end subroutine run

  !> Ends the kernel. Its buffers are not affected.
  subroutine destroy(self, stat, errmsg)
    class(gpuemit_kernel), intent(inout) :: self
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_kernel_destroy(self%handle), stat, errmsg)
    self%handle = c_null_ptr
  end subroutine destroy

  pure function c_text(text)
    character(*), intent(in) :: text
    character(len_trim(text) + 1) :: c_text

    c_text = trim(text) // c_null_char
  end function c_text
end module gpuemit_kernels
