!> Devices.
module gpuemit_contexts
  use, intrinsic :: iso_c_binding, only: c_intptr_t, c_null_char, c_null_ptr, c_ptr
  use, intrinsic :: iso_fortran_env, only: int32
  use gpuemit_c
  use gpuemit_support
  implicit none (type, external)
  private
  public :: gpuemit_context, gpuemit_version, gpuemit_cuda_device_count

  !> A device, with a stream of work and everything made on it. Assignment copies the handle alone.
  type :: gpuemit_context
    type(c_ptr) :: handle = c_null_ptr  !< For the calls of gpuemit_c.
  contains
    procedure :: create, destroy, device, set_chunk_bytes, set_threads, stream, synchronize
    procedure, private :: set_stream_pointer, set_stream_integer
    !> Sends later work to the caller's CUDA stream, after the work so far.
    generic :: set_stream => set_stream_pointer, set_stream_integer
  end type gpuemit_context

contains

  !> The library's version: major * 10000 + minor * 100 + patch.
  integer function gpuemit_version()
    gpuemit_version = c_gpuemit_version()
  end function gpuemit_version

  !> How many CUDA devices there are: 0 where there is no driver.
  integer function gpuemit_cuda_device_count(stat, errmsg)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int32) :: count

    call report(c_gpuemit_cuda_device_count(count), stat, errmsg)
    gpuemit_cuda_device_count = count
  end function gpuemit_cuda_device_count

  !> Opens "cpu", "cuda" or "cuda:N". The default is GPUEMIT_DEVICE, else a GPU, else the CPU.
  subroutine create(self, device, stat, errmsg)
    class(gpuemit_context), intent(out) :: self
    character(*), intent(in), optional :: device
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: name

    name = "auto"
    if (present(device)) name = trim(device)
    call report(c_gpuemit_context_create(name // c_null_char, self%handle), stat, errmsg)
  end subroutine create

  !> Waits, then ends the context and everything made from it.
  subroutine destroy(self, stat, errmsg)
    class(gpuemit_context), intent(inout) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_context_destroy(self%handle), stat, errmsg)
    self%handle = c_null_ptr
  end subroutine destroy

  !> "cpu" or "cuda:N".
  function device(self, stat, errmsg) result(name)
    class(gpuemit_context), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: name
    type(c_ptr) :: text
    integer :: status

    status = c_gpuemit_context_device(self%handle, text)
    call report(status, stat, errmsg)
    name = ""
    if (status == GPUEMIT_OK) name = text_of(text)
  end function device

  !> Sets the most host threads that a call uses. 0, the default, is one for each core.
  subroutine set_threads(self, threads, stat, errmsg)
    class(gpuemit_context), intent(in) :: self
    class(*), intent(in) :: threads
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_context_set_option(self%handle, GPUEMIT_OPTION_THREADS, whole(threads)), &
        stat, errmsg)
  end subroutine set_threads

  !> Sets how much pageable host memory is staged at a time. 0 is the default.
  subroutine set_chunk_bytes(self, bytes, stat, errmsg)
    class(gpuemit_context), intent(in) :: self
    class(*), intent(in) :: bytes
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_context_set_option(self%handle, GPUEMIT_OPTION_CHUNK_BYTES, &
        whole(bytes)), stat, errmsg)
  end subroutine set_chunk_bytes

  !> The cudaStream_t that work goes to; null on the CPU.
  type(c_ptr) function stream(self, stat, errmsg)
    class(gpuemit_context), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_context_stream(self%handle, stream), stat, errmsg)
  end function stream

  subroutine set_stream_pointer(self, stream, stat, errmsg)
    class(gpuemit_context), intent(in) :: self
    type(c_ptr), intent(in) :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_context_set_stream(self%handle, stream), stat, errmsg)
  end subroutine set_stream_pointer

  !> CUDA Fortran keeps a stream in an integer.
  subroutine set_stream_integer(self, stream, stat, errmsg)
    class(gpuemit_context), intent(in) :: self
    integer(c_intptr_t), intent(in) :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call self%set_stream(transfer(stream, c_null_ptr), stat, errmsg)
  end subroutine set_stream_integer

  !> Waits for all work, clears the faults of every buffer, and reports the first of them.
  subroutine synchronize(self, stat, errmsg)
    class(gpuemit_context), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_context_synchronize(self%handle), stat, errmsg)
  end subroutine synchronize
end module gpuemit_contexts
