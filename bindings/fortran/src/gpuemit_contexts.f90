!> Devices.
module gpuemit_contexts
  use, intrinsic :: iso_c_binding, only: c_intptr_t, c_null_char, c_null_ptr, c_ptr
  use, intrinsic :: iso_fortran_env, only: int32, int64
  use gpuemit_c
  use gpuemit_support
  implicit none (type, external)
  private
  public :: gpuemit_context, gpuemit_version, gpuemit_build_info, gpuemit_cuda_device_count

  !> Where a GPU's context runs a call whose buffers are all host memory.
  integer, parameter, public :: GPUEMIT_ON_QUICKER = 0, GPUEMIT_ON_GPU = 1, GPUEMIT_ON_CPU = 2

  !> A device, with a stream of work and everything made on it. Assignment copies the handle alone.
  type :: gpuemit_context
    type(c_ptr) :: handle = c_null_ptr  !< For the calls of gpuemit_c.
  contains
    procedure :: create, destroy, device, set_chunk_bytes, set_threads, stream, synchronize
    procedure :: memory, set_cached_bytes, set_check_bounds, set_host_work
    procedure :: trim => trim_memory
    procedure, private :: set_stream_pointer, set_stream_integer
    !> Sends later work to the caller's CUDA stream, after the work so far.
    generic :: set_stream => set_stream_pointer, set_stream_integer
  end type gpuemit_context

contains

  !> The library's version: major * 10000 + minor * 100 + patch.
  integer function gpuemit_version()
    gpuemit_version = c_gpuemit_version()
  end function gpuemit_version

  !> The library's version, its GPU targets and the CPU target in use.
  function gpuemit_build_info() result(text)
    character(:), allocatable :: text

    text = text_of(c_gpuemit_build_info())
  end function gpuemit_build_info

  !> How many CUDA devices there are: 0 where there is no driver.
  integer function gpuemit_cuda_device_count(stat, errmsg)
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int32) :: count

    call report(c_gpuemit_cuda_device_count(count), stat, errmsg)
    gpuemit_cuda_device_count = count
  end function gpuemit_cuda_device_count

  !> Opens "cpu", "cuda" or "cuda:N". The default is GPUEMIT_DEVICE, else a GPU, else the CPU.
  subroutine create(self, device, stat, errmsg)
    class(gpuemit_context), intent(out) :: self
    character(*), intent(in), optional :: device
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: name

    name = "auto"
    if (present(device)) name = trim(device)
    call report(c_gpuemit_context_create(name // c_null_char, self%handle), stat, errmsg)
  end subroutine create

  !> Waits, ends the context and everything made from it, and reports any unreported fault.
  subroutine destroy(self, stat, errmsg)
    class(gpuemit_context), intent(inout) :: self
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_context_destroy(self%handle), stat, errmsg)
    self%handle = c_null_ptr
  end subroutine destroy

  !> "cpu" or "cuda:N".
  function device(self, stat, errmsg) result(name)
    class(gpuemit_context), intent(in) :: self
    class(*), intent(inout), optional :: stat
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
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_context_set_option(self%handle, GPUEMIT_OPTION_THREADS, whole(threads)), &
        stat, errmsg)
  end subroutine set_threads

  !> Sets how much pageable host memory is staged at a time. 0 is the default.
  subroutine set_chunk_bytes(self, bytes, stat, errmsg)
    class(gpuemit_context), intent(in) :: self
    class(*), intent(in) :: bytes
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_context_set_option(self%handle, GPUEMIT_OPTION_CHUNK_BYTES, &
        whole(bytes)), stat, errmsg)
  end subroutine set_chunk_bytes

  !> Sets where calls on host memory run: GPUEMIT_ON_QUICKER at first, unless a GPU was named.
  subroutine set_host_work(self, where, stat, errmsg)
    class(gpuemit_context), intent(in) :: self
    class(*), intent(in) :: where
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_context_set_option(self%handle, GPUEMIT_OPTION_HOST_WORK, &
        whole(where)), stat, errmsg)
  end subroutine set_host_work

  !> Sets the most bytes that it keeps between calls. 0 keeps none, and -1 is the default.
  subroutine set_cached_bytes(self, bytes, stat, errmsg)
    class(gpuemit_context), intent(in) :: self
    class(*), intent(in) :: bytes
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_context_set_option(self%handle, GPUEMIT_OPTION_CACHED_BYTES, &
        whole(bytes)), stat, errmsg)
  end subroutine set_cached_bytes

  !> Sets whether later kernels check each index, as they do by default.
  subroutine set_check_bounds(self, checks, stat, errmsg)
    class(gpuemit_context), intent(in) :: self
    class(*), intent(in) :: checks
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_context_set_option(self%handle, GPUEMIT_OPTION_CHECK, &
        merge(1_int64, 0_int64, truth(checks))), stat, errmsg)
  end subroutine set_check_bounds

  !> The bytes of the device's memory that buffers use, and those that are kept for later calls.
  subroutine memory(self, in_buffers, cached, stat, errmsg)
    class(gpuemit_context), intent(in) :: self
    integer(int64), intent(out), optional :: in_buffers, cached
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_context_memory(self%handle, in_buffers, cached), stat, errmsg)
  end subroutine memory

  !> Waits, and gives the cached memory back.
  subroutine trim_memory(self, stat, errmsg)
    class(gpuemit_context), intent(in) :: self
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_context_trim(self%handle), stat, errmsg)
  end subroutine trim_memory

  !> The cudaStream_t that work goes to; null on the CPU.
  type(c_ptr) function stream(self, stat, errmsg)
    class(gpuemit_context), intent(in) :: self
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_context_stream(self%handle, stream), stat, errmsg)
  end function stream

  subroutine set_stream_pointer(self, stream, stat, errmsg)
    class(gpuemit_context), intent(in) :: self
    type(c_ptr), intent(in) :: stream
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_context_set_stream(self%handle, stream), stat, errmsg)
  end subroutine set_stream_pointer

  !> CUDA Fortran keeps a stream in an integer.
  subroutine set_stream_integer(self, stream, stat, errmsg)
    class(gpuemit_context), intent(in) :: self
    integer(c_intptr_t), intent(in) :: stream
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call self%set_stream(transfer(stream, c_null_ptr), stat, errmsg)
  end subroutine set_stream_integer

  !> Waits for all work, clears the faults of every buffer, and reports the first of them.
  subroutine synchronize(self, stat, errmsg)
    class(gpuemit_context), intent(in) :: self
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_context_synchronize(self%handle), stat, errmsg)
  end subroutine synchronize
end module gpuemit_contexts
