! Generated from gpuemit.h by generate.py. To renew it, build the target gpuemit_fortran_raw.

!> The C calls as they are, each with `c_` before its name. Text must end in a null character.
module gpuemit_c
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_int, c_int32_t, c_int64_t, c_ptr
  implicit none (type, external)
  public
  private :: c_char, c_double, c_int, c_int32_t, c_int64_t, c_ptr

  enum, bind(c)
    !> Success.
    enumerator :: GPUEMIT_OK = 0
    !> The output was too small.
    enumerator :: GPUEMIT_OVERFLOW = 1
    !> Null, wrong type, unequal lengths, overlap, past a limit.
    enumerator :: GPUEMIT_INVALID_ARGUMENT = 2
    !> Destroyed, of another kind, or never issued.
    enumerator :: GPUEMIT_INVALID_HANDLE = 3
    !> A negative count, or an index or sum out of range.
    enumerator :: GPUEMIT_INVALID_DATA = 4
    !> The host or the device has too little memory.
    enumerator :: GPUEMIT_OUT_OF_MEMORY = 5
    !> No such device, driver or run-time compiler.
    enumerator :: GPUEMIT_UNAVAILABLE = 6
    !> CUDA reported a failure.
    enumerator :: GPUEMIT_DEVICE_ERROR = 7
    !> A run-time kernel did not compile.
    enumerator :: GPUEMIT_COMPILE_ERROR = 8
    !> A fault in gpuemit itself.
    enumerator :: GPUEMIT_INTERNAL_ERROR = 9
  end enum

  enum, bind(c)
    !> One bit, least significant first, as in Arrow. The width is 1.
    enumerator :: GPUEMIT_BIT = 1
    !> `int8_t`
    enumerator :: GPUEMIT_INT8 = 2
    !> `uint8_t`; also records, with their size as the width.
    enumerator :: GPUEMIT_UINT8 = 3
    !> `int16_t`
    enumerator :: GPUEMIT_INT16 = 4
    !> `uint16_t`
    enumerator :: GPUEMIT_UINT16 = 5
    !> `int32_t`
    enumerator :: GPUEMIT_INT32 = 6
    !> `uint32_t`
    enumerator :: GPUEMIT_UINT32 = 7
    !> `int64_t`
    enumerator :: GPUEMIT_INT64 = 8
    !> `uint64_t`
    enumerator :: GPUEMIT_UINT64 = 9
    !> `float`
    enumerator :: GPUEMIT_FLOAT32 = 10
    !> `double`
    enumerator :: GPUEMIT_FLOAT64 = 11
    !> IEEE 754's half precision.
    enumerator :: GPUEMIT_FLOAT16 = 12
    !> The high half of a `float`.
    enumerator :: GPUEMIT_BFLOAT16 = 13
  end enum

  enum, bind(c)
    !> Less than.
    enumerator :: GPUEMIT_LT = 1
    !> Less than or equal to.
    enumerator :: GPUEMIT_LE = 2
    !> Equal to.
    enumerator :: GPUEMIT_EQ = 3
    !> Not equal to.
    enumerator :: GPUEMIT_NE = 4
    !> Greater than or equal to.
    enumerator :: GPUEMIT_GE = 5
    !> Greater than.
    enumerator :: GPUEMIT_GT = 6
  end enum

  enum, bind(c)
    !> At `i * slots_per_item + k`.
    enumerator :: GPUEMIT_ITEM_MAJOR = 1
    !> At `k * n + i`.
    enumerator :: GPUEMIT_SLOT_MAJOR = 2
  end enum

  enum, bind(c)
    !> The most host threads that a call uses, up to 1,024. 0, the default, is one for each core
    !! that the process may use, by its affinity and its container's quota.
    enumerator :: GPUEMIT_OPTION_THREADS = 1
    !> How much pageable host memory goes through staging at a time, up to 1 GiB. A context keeps
    !! about four times as much staging memory. 0, the default, is 32 MiB on a GPU and no staging on
    !! the CPU, which only gets slower with it. It also sizes the scratch memory in which a
    !! generator's results wait under GPUEMIT_GROW, for which the default is 256 MiB.
    enumerator :: GPUEMIT_OPTION_CHUNK_BYTES = 2
    !> Where a GPU's context runs a call whose buffers are all host memory: 0 whichever is quicker,
    !! 1 the GPU, 2 the CPU. A context starts with 1 if its GPU was named, and with 0 if "auto"
    !! found it. Run-time kernels take the CPU under 2 alone, and CUDA device code never does.
    enumerator :: GPUEMIT_OPTION_HOST_WORK = 3
    !> 1, the default, has run-time kernels check their indices. 0 compiles later ones with no
    !! checks, and a stray index may then touch any memory.
    enumerator :: GPUEMIT_OPTION_CHECK = 4
    !> The most bytes of scratch and freed memory that a context keeps between calls. 0 keeps
    !! nothing, and -1 is the default. A call that would leave more waits, and gives it all back.
    enumerator :: GPUEMIT_OPTION_CACHED_BYTES = 5
  end enum

  enum, bind(c)
    !> Add after the output's present items.
    enumerator :: GPUEMIT_APPEND = 1
    !> Allow any order. Columns stay aligned with each other.
    enumerator :: GPUEMIT_UNORDERED = 2
    !> The memory is never an output.
    enumerator :: GPUEMIT_READ_ONLY = 4
    !> Page-lock host memory while it is registered, if CUDA agrees.
    enumerator :: GPUEMIT_PIN = 8
    !> Refuse host memory: a guard for OpenACC and OpenMP offload.
    enumerator :: GPUEMIT_DEVICE_ONLY = 16
    !> Outputs grow to what the call needs, so it never overflows. The call waits. A replaced output
    !! grows to the exact need, and an appended one at least doubles. Growing is as
    !! gpuemit_buffer_reserve(). It is refused for a registered output, a slice, and during a
    !! capture.
    enumerator :: GPUEMIT_GROW = 32
    !> For registering device memory: gpuemit_buffer_destroy() does not wait, and the caller frees
    !! the memory in the order of the context's stream.
    enumerator :: GPUEMIT_STREAM_ORDERED = 64
    !> A key or index that is out of range drops its row, and is not invalid data.
    enumerator :: GPUEMIT_DROP_OUTSIDE = 128
    !> An index below `base` counts from the end: `base - 1` is the last item.
    enumerator :: GPUEMIT_FROM_END = 256
  end enum

  interface
    !> The library's version.
    function c_gpuemit_version() bind(c, name="gpuemit_version")
      import
      integer(c_int32_t) :: c_gpuemit_version
    end function c_gpuemit_version

    !> Describes this build: its version, its CUDA version and GPU targets, and the CPU target in
    !! use.
    function c_gpuemit_build_info() bind(c, name="gpuemit_build_info")
      import
      type(c_ptr) :: c_gpuemit_build_info
    end function c_gpuemit_build_info

    !> The name of a status.
    function c_gpuemit_status_name(status) bind(c, name="gpuemit_status_name")
      import
      integer(c_int), value :: status
      type(c_ptr) :: c_gpuemit_status_name
    end function c_gpuemit_status_name

    !> This thread's last failure: the call, the argument and the cause.
    function c_gpuemit_last_error() bind(c, name="gpuemit_last_error")
      import
      type(c_ptr) :: c_gpuemit_last_error
    end function c_gpuemit_last_error

    !> Counts the CUDA devices.
    function c_gpuemit_cuda_device_count(count) bind(c, name="gpuemit_cuda_device_count")
      import
      integer(c_int32_t), intent(out) :: count
      integer(c_int) :: c_gpuemit_cuda_device_count
    end function c_gpuemit_cuda_device_count

    function c_gpuemit_context_create(device, context) bind(c, name="gpuemit_context_create")
      import
      character(kind=c_char), intent(in), optional :: device(*)
      type(c_ptr), intent(out) :: context
      integer(c_int) :: c_gpuemit_context_create
    end function c_gpuemit_context_create

    !> Waits for a context's work, then ends it and everything made from it. It ends whatever the
    !! status.
    function c_gpuemit_context_destroy(context) bind(c, name="gpuemit_context_destroy")
      import
      type(c_ptr), value :: context
      integer(c_int) :: c_gpuemit_context_destroy
    end function c_gpuemit_context_destroy

    !> Names a context's device.
    function c_gpuemit_context_device(context, device) bind(c, name="gpuemit_context_device")
      import
      type(c_ptr), value :: context
      type(c_ptr), intent(out) :: device
      integer(c_int) :: c_gpuemit_context_device
    end function c_gpuemit_context_device

    !> Changes a setting.
    function c_gpuemit_context_set_option(context, option, value) bind(c, &
        name="gpuemit_context_set_option")
      import
      type(c_ptr), value :: context
      integer(c_int), value :: option
      integer(c_int64_t), value :: value
      integer(c_int) :: c_gpuemit_context_set_option
    end function c_gpuemit_context_set_option

    !> Sends later work to the caller's stream, ordered after the work so far.
    function c_gpuemit_context_set_stream(context, cuda_stream) bind(c, &
        name="gpuemit_context_set_stream")
      import
      type(c_ptr), value :: context
      type(c_ptr), value :: cuda_stream
      integer(c_int) :: c_gpuemit_context_set_stream
    end function c_gpuemit_context_set_stream

    !> Gives the stream that a context's work goes to.
    function c_gpuemit_context_stream(context, cuda_stream) bind(c, name="gpuemit_context_stream")
      import
      type(c_ptr), value :: context
      type(c_ptr), intent(out) :: cuda_stream
      integer(c_int) :: c_gpuemit_context_stream
    end function c_gpuemit_context_stream

    !> Waits for all work, then reports and clears the faults of every buffer, destroyed ones too.
    function c_gpuemit_context_synchronize(context) bind(c, name="gpuemit_context_synchronize")
      import
      type(c_ptr), value :: context
      integer(c_int) :: c_gpuemit_context_synchronize
    end function c_gpuemit_context_synchronize

    !> Tells how much of its device's memory a context holds. Either result may be null.
    function c_gpuemit_context_memory(context, in_buffers, cached) bind(c, &
        name="gpuemit_context_memory")
      import
      type(c_ptr), value :: context
      integer(c_int64_t), intent(out) :: in_buffers
      integer(c_int64_t), intent(out) :: cached
      integer(c_int) :: c_gpuemit_context_memory
    end function c_gpuemit_context_memory

    !> Waits, and gives the cached memory back, but for what live graphs and open sinks need. On a
    !! GPU, CUDA makes that wait for every stream.
    function c_gpuemit_context_trim(context) bind(c, name="gpuemit_context_trim")
      import
      type(c_ptr), value :: context
      integer(c_int) :: c_gpuemit_context_trim
    end function c_gpuemit_context_trim

    function c_gpuemit_buffer_create(context, type, width, capacity, buffer) bind(c, &
        name="gpuemit_buffer_create")
      import
      type(c_ptr), value :: context
      integer(c_int), value :: type
      integer(c_int64_t), value :: width
      integer(c_int64_t), value :: capacity
      type(c_ptr), intent(out) :: buffer
      integer(c_int) :: c_gpuemit_buffer_create
    end function c_gpuemit_buffer_create

    !> Makes a buffer of the caller's own memory, on the host or the device. It is never a snapshot.
    function c_gpuemit_buffer_register(context, data, type, width, length, capacity, flags, &
        buffer) bind(c, name="gpuemit_buffer_register")
      import
      type(c_ptr), value :: context
      type(c_ptr), value :: data
      integer(c_int), value :: type
      integer(c_int64_t), value :: width
      integer(c_int64_t), value :: length
      integer(c_int64_t), value :: capacity
      integer(c_int32_t), value :: flags
      type(c_ptr), intent(out) :: buffer
      integer(c_int) :: c_gpuemit_buffer_register
    end function c_gpuemit_buffer_register

    !> Makes a window into a buffer's capacity. It starts full and has a length of its own.
    function c_gpuemit_buffer_slice(buffer, first, length, slice) bind(c, &
        name="gpuemit_buffer_slice")
      import
      type(c_ptr), value :: buffer
      integer(c_int64_t), value :: first
      integer(c_int64_t), value :: length
      type(c_ptr), intent(out) :: slice
      integer(c_int) :: c_gpuemit_buffer_slice
    end function c_gpuemit_buffer_slice

    !> Makes a read-only view of one scalar in every item. Its length follows the buffer's.
    function c_gpuemit_buffer_field(buffer, byte_offset, type, field) bind(c, &
        name="gpuemit_buffer_field")
      import
      type(c_ptr), value :: buffer
      integer(c_int64_t), value :: byte_offset
      integer(c_int), value :: type
      type(c_ptr), intent(out) :: field
      integer(c_int) :: c_gpuemit_buffer_field
    end function c_gpuemit_buffer_field

    !> Ends a buffer and the slices, fields and conditions made from it. Registered memory is the
    !! caller's to free on return, or under GPUEMIT_STREAM_ORDERED in the order of the stream.
    function c_gpuemit_buffer_destroy(buffer) bind(c, name="gpuemit_buffer_destroy")
      import
      type(c_ptr), value :: buffer
      integer(c_int) :: c_gpuemit_buffer_destroy
    end function c_gpuemit_buffer_destroy

    !> Gives a buffer's shape. Each result may be null.
    function c_gpuemit_buffer_describe(buffer, type, width, capacity) bind(c, &
        name="gpuemit_buffer_describe")
      import
      type(c_ptr), value :: buffer
      integer(c_int), intent(out), optional :: type
      integer(c_int64_t), intent(out), optional :: width
      integer(c_int64_t), intent(out), optional :: capacity
      integer(c_int) :: c_gpuemit_buffer_describe
    end function c_gpuemit_buffer_describe

    !> Gives the address of the first item, which holds until the buffer grows.
    function c_gpuemit_buffer_data(buffer, data) bind(c, name="gpuemit_buffer_data")
      import
      type(c_ptr), value :: buffer
      type(c_ptr), intent(out) :: data
      integer(c_int) :: c_gpuemit_buffer_data
    end function c_gpuemit_buffer_data

    !> Waits, and gives a buffer's length.
    function c_gpuemit_buffer_length(buffer, length) bind(c, name="gpuemit_buffer_length")
      import
      type(c_ptr), value :: buffer
      integer(c_int64_t), intent(out) :: length
      integer(c_int) :: c_gpuemit_buffer_length
    end function c_gpuemit_buffer_length

    !> Waits, and gives the length that the call which overflowed a buffer needed; else its length.
    !! Calls after that one did no work and are not counted. A buffer that only inherited the fault
    !! gives its length.
    function c_gpuemit_buffer_required(buffer, length) bind(c, name="gpuemit_buffer_required")
      import
      type(c_ptr), value :: buffer
      integer(c_int64_t), intent(out) :: length
      integer(c_int) :: c_gpuemit_buffer_required
    end function c_gpuemit_buffer_required

    !> Sets a buffer's length and leaves its memory, and any fault that it carries, as they are.
    function c_gpuemit_buffer_set_length(buffer, length) bind(c, name="gpuemit_buffer_set_length")
      import
      type(c_ptr), value :: buffer
      integer(c_int64_t), value :: length
      integer(c_int) :: c_gpuemit_buffer_set_length
    end function c_gpuemit_buffer_set_length

    !> Gives a buffer's length to the caller's own kernel, and to the buffers that it will fill,
    !! with no wait.
    function c_gpuemit_buffer_share_length(buffer, columns, outputs, length) bind(c, &
        name="gpuemit_buffer_share_length")
      import
      type(c_ptr), value :: buffer
      integer(c_int32_t), value :: columns
      type(c_ptr), intent(in) :: outputs(*)
      type(c_ptr), intent(out), optional :: length
      integer(c_int) :: c_gpuemit_buffer_share_length
    end function c_gpuemit_buffer_share_length

    !> Puts a buffer's length into another buffer with no wait.
    function c_gpuemit_buffer_store_length(buffer, destination) bind(c, &
        name="gpuemit_buffer_store_length")
      import
      type(c_ptr), value :: buffer
      type(c_ptr), value :: destination
      integer(c_int) :: c_gpuemit_buffer_store_length
    end function c_gpuemit_buffer_store_length

    !> Puts how many items the last call needed in a buffer into another, with no wait, and clears
    !! the overflow if they did not fit. It is for outputs of a fixed size, where being cut short is
    !! meant. Any other fault passes to `destination`.
    function c_gpuemit_buffer_store_required(buffer, destination) bind(c, &
        name="gpuemit_buffer_store_required")
      import
      type(c_ptr), value :: buffer
      type(c_ptr), value :: destination
      integer(c_int) :: c_gpuemit_buffer_store_required
    end function c_gpuemit_buffer_store_required

    !> Takes a buffer's length from another buffer with no wait.
    function c_gpuemit_buffer_load_length(buffer, source) bind(c, &
        name="gpuemit_buffer_load_length")
      import
      type(c_ptr), value :: buffer
      type(c_ptr), value :: source
      integer(c_int) :: c_gpuemit_buffer_load_length
    end function c_gpuemit_buffer_load_length

    !> Grows a created buffer and keeps its items. Slices, fields and conditions follow it; raw
    !! pointers do not, and an appender or a captured graph that still has the old memory is a
    !! fault.
    function c_gpuemit_buffer_reserve(buffer, capacity) bind(c, name="gpuemit_buffer_reserve")
      import
      type(c_ptr), value :: buffer
      integer(c_int64_t), value :: capacity
      integer(c_int) :: c_gpuemit_buffer_reserve
    end function c_gpuemit_buffer_reserve

    !> Waits, and copies items from the host into a buffer, extending its length to cover them.
    function c_gpuemit_buffer_write(buffer, first, length, host) bind(c, &
        name="gpuemit_buffer_write")
      import
      type(c_ptr), value :: buffer
      integer(c_int64_t), value :: first
      integer(c_int64_t), value :: length
      type(c_ptr), value :: host
      integer(c_int) :: c_gpuemit_buffer_write
    end function c_gpuemit_buffer_write

    !> Waits, and copies items from a buffer to the host.
    function c_gpuemit_buffer_read(buffer, first, length, host) bind(c, &
        name="gpuemit_buffer_read")
      import
      type(c_ptr), value :: buffer
      integer(c_int64_t), value :: first
      integer(c_int64_t), value :: length
      type(c_ptr), value :: host
      integer(c_int) :: c_gpuemit_buffer_read
    end function c_gpuemit_buffer_read

    function c_gpuemit_condition_nonzero(column, condition) bind(c, &
        name="gpuemit_condition_nonzero")
      import
      type(c_ptr), value :: column
      type(c_ptr), intent(out) :: condition
      integer(c_int) :: c_gpuemit_condition_nonzero
    end function c_gpuemit_condition_nonzero

    !> Compares a column with a signed integer.
    function c_gpuemit_condition_compare_int(column, comparison, value, condition) bind(c, &
        name="gpuemit_condition_compare_int")
      import
      type(c_ptr), value :: column
      integer(c_int), value :: comparison
      integer(c_int64_t), value :: value
      type(c_ptr), intent(out) :: condition
      integer(c_int) :: c_gpuemit_condition_compare_int
    end function c_gpuemit_condition_compare_int

    !> Compares a column with an unsigned integer.
    function c_gpuemit_condition_compare_uint(column, comparison, value, condition) bind(c, &
        name="gpuemit_condition_compare_uint")
      import
      type(c_ptr), value :: column
      integer(c_int), value :: comparison
      integer(c_int64_t), value :: value
      type(c_ptr), intent(out) :: condition
      integer(c_int) :: c_gpuemit_condition_compare_uint
    end function c_gpuemit_condition_compare_uint

    !> Compares a column with a real number.
    function c_gpuemit_condition_compare_real(column, comparison, value, condition) bind(c, &
        name="gpuemit_condition_compare_real")
      import
      type(c_ptr), value :: column
      integer(c_int), value :: comparison
      real(c_double), value :: value
      type(c_ptr), intent(out) :: condition
      integer(c_int) :: c_gpuemit_condition_compare_real
    end function c_gpuemit_condition_compare_real

    !> Compares two columns, item by item.
    function c_gpuemit_condition_compare_columns(left, comparison, right, condition) bind(c, &
        name="gpuemit_condition_compare_columns")
      import
      type(c_ptr), value :: left
      integer(c_int), value :: comparison
      type(c_ptr), value :: right
      type(c_ptr), intent(out) :: condition
      integer(c_int) :: c_gpuemit_condition_compare_columns
    end function c_gpuemit_condition_compare_columns

    !> Keeps the items that are one of the given bytes.
    function c_gpuemit_condition_among_bytes(column, bytes, length, condition) bind(c, &
        name="gpuemit_condition_among_bytes")
      import
      type(c_ptr), value :: column
      type(c_ptr), value :: bytes
      integer(c_int64_t), value :: length
      type(c_ptr), intent(out) :: condition
      integer(c_int) :: c_gpuemit_condition_among_bytes
    end function c_gpuemit_condition_among_bytes

    !> Waits, and keeps the items that equal one of the given values. It is one term, however many
    !! there are. NaN equals nothing, and 0.0 equals -0.0.
    function c_gpuemit_condition_among(column, values, length, condition) bind(c, &
        name="gpuemit_condition_among")
      import
      type(c_ptr), value :: column
      type(c_ptr), value :: values
      integer(c_int64_t), value :: length
      type(c_ptr), intent(out) :: condition
      integer(c_int) :: c_gpuemit_condition_among
    end function c_gpuemit_condition_among

    !> Compares a table's column of numbers with one that is written in decimal.
    function c_gpuemit_condition_compare_decimal(column, comparison, value, condition) bind(c, &
        name="gpuemit_condition_compare_decimal")
      import
      type(c_ptr), value :: column
      integer(c_int), value :: comparison
      character(kind=c_char), intent(in) :: value(*)
      type(c_ptr), intent(out) :: condition
      integer(c_int) :: c_gpuemit_condition_compare_decimal
    end function c_gpuemit_condition_compare_decimal

    !> Waits, and keeps the rows of a table's column that equal one of the given numbers.
    function c_gpuemit_condition_among_decimals(column, values, condition) bind(c, &
        name="gpuemit_condition_among_decimals")
      import
      type(c_ptr), value :: column
      character(kind=c_char), intent(in) :: values(*)
      type(c_ptr), intent(out) :: condition
      integer(c_int) :: c_gpuemit_condition_among_decimals
    end function c_gpuemit_condition_among_decimals

    !> Waits, and keeps the rows of a table's column that equal one of the given strings, byte for
    !! byte.
    function c_gpuemit_condition_among_strings(column, bytes, offsets, length, condition) bind(c, &
        name="gpuemit_condition_among_strings")
      import
      type(c_ptr), value :: column
      type(c_ptr), value :: bytes
      type(c_ptr), value :: offsets
      integer(c_int64_t), value :: length
      type(c_ptr), intent(out) :: condition
      integer(c_int) :: c_gpuemit_condition_among_strings
    end function c_gpuemit_condition_among_strings

    !> Keeps the items that are neither infinite nor NaN.
    function c_gpuemit_condition_finite(column, condition) bind(c, &
        name="gpuemit_condition_finite")
      import
      type(c_ptr), value :: column
      type(c_ptr), intent(out) :: condition
      integer(c_int) :: c_gpuemit_condition_finite
    end function c_gpuemit_condition_finite

    !> Keeps item 0 and each item that is not equal to the one before: the starts of runs.
    function c_gpuemit_condition_changes(column, condition) bind(c, &
        name="gpuemit_condition_changes")
      import
      type(c_ptr), value :: column
      type(c_ptr), intent(out) :: condition
      integer(c_int) :: c_gpuemit_condition_changes
    end function c_gpuemit_condition_changes

    !> Keeps what both conditions keep.
    function c_gpuemit_condition_and(left, right, condition) bind(c, name="gpuemit_condition_and")
      import
      type(c_ptr), value :: left
      type(c_ptr), value :: right
      type(c_ptr), intent(out) :: condition
      integer(c_int) :: c_gpuemit_condition_and
    end function c_gpuemit_condition_and

    !> Keeps what either condition keeps.
    function c_gpuemit_condition_or(left, right, condition) bind(c, name="gpuemit_condition_or")
      import
      type(c_ptr), value :: left
      type(c_ptr), value :: right
      type(c_ptr), intent(out) :: condition
      integer(c_int) :: c_gpuemit_condition_or
    end function c_gpuemit_condition_or

    !> Keeps what a condition rejects.
    function c_gpuemit_condition_not(operand, condition) bind(c, name="gpuemit_condition_not")
      import
      type(c_ptr), value :: operand
      type(c_ptr), intent(out) :: condition
      integer(c_int) :: c_gpuemit_condition_not
    end function c_gpuemit_condition_not

    !> Ends a condition. Those that copied it live on.
    function c_gpuemit_condition_destroy(condition) bind(c, name="gpuemit_condition_destroy")
      import
      type(c_ptr), value :: condition
      integer(c_int) :: c_gpuemit_condition_destroy
    end function c_gpuemit_condition_destroy

    function c_gpuemit_count(condition, count) bind(c, name="gpuemit_count")
      import
      type(c_ptr), value :: condition
      integer(c_int64_t), intent(out) :: count
      integer(c_int) :: c_gpuemit_count
    end function c_gpuemit_count

    !> Counts along one axis, as Fortran's `COUNT` does with `dim`. The items are seen as an array
    !! (outer, extent, inner), in which the last index varies fastest.
    function c_gpuemit_count_axis(condition, inner, extent, counts) bind(c, &
        name="gpuemit_count_axis")
      import
      type(c_ptr), value :: condition
      integer(c_int64_t), value :: inner
      integer(c_int64_t), value :: extent
      type(c_ptr), value :: counts
      integer(c_int) :: c_gpuemit_count_axis
    end function c_gpuemit_count_axis

    !> Copies the items that a condition keeps.
    function c_gpuemit_compact(input, condition, output, flags, count) bind(c, &
        name="gpuemit_compact")
      import
      type(c_ptr), value :: input
      type(c_ptr), value :: condition
      type(c_ptr), value :: output
      integer(c_int32_t), value :: flags
      integer(c_int64_t), intent(out), optional :: count
      integer(c_int) :: c_gpuemit_compact
    end function c_gpuemit_compact

    !> Compacts several columns under one condition, which is evaluated once.
    function c_gpuemit_compact_columns(columns, inputs, condition, outputs, flags, count) bind(c, &
        name="gpuemit_compact_columns")
      import
      integer(c_int32_t), value :: columns
      type(c_ptr), intent(in) :: inputs(*)
      type(c_ptr), value :: condition
      type(c_ptr), intent(in) :: outputs(*)
      integer(c_int32_t), value :: flags
      integer(c_int64_t), intent(out), optional :: count
      integer(c_int) :: c_gpuemit_compact_columns
    end function c_gpuemit_compact_columns

    !> Sends each item to one of two outputs, both in input order.
    function c_gpuemit_partition(input, condition, kept, rejected, flags, count) bind(c, &
        name="gpuemit_partition")
      import
      type(c_ptr), value :: input
      type(c_ptr), value :: condition
      type(c_ptr), value :: kept
      type(c_ptr), value :: rejected
      integer(c_int32_t), value :: flags
      integer(c_int64_t), intent(out), optional :: count
      integer(c_int) :: c_gpuemit_partition
    end function c_gpuemit_partition

    !> Lists the positions of the items that a condition keeps.
    function c_gpuemit_indices(condition, base, output, flags, count) bind(c, &
        name="gpuemit_indices")
      import
      type(c_ptr), value :: condition
      integer(c_int64_t), value :: base
      type(c_ptr), value :: output
      integer(c_int32_t), value :: flags
      integer(c_int64_t), intent(out), optional :: count
      integer(c_int) :: c_gpuemit_indices
    end function c_gpuemit_indices

    !> Lists the kept positions of each row of a mask, in that row's own slots.
    function c_gpuemit_indices_by_row(condition, row_length, base, slots, counts, count) bind(c, &
        name="gpuemit_indices_by_row")
      import
      type(c_ptr), value :: condition
      integer(c_int64_t), value :: row_length
      integer(c_int64_t), value :: base
      type(c_ptr), value :: slots
      type(c_ptr), value :: counts
      integer(c_int64_t), intent(out), optional :: count
      integer(c_int) :: c_gpuemit_indices_by_row
    end function c_gpuemit_indices_by_row

    !> Adds all of a buffer's items after another's.
    function c_gpuemit_append(input, output, count) bind(c, name="gpuemit_append")
      import
      type(c_ptr), value :: input
      type(c_ptr), value :: output
      integer(c_int64_t), intent(out), optional :: count
      integer(c_int) :: c_gpuemit_append
    end function c_gpuemit_append

    !> Appends several equally long columns, each after its own output's items. If one output
    !! overflows, none grows.
    function c_gpuemit_append_columns(columns, inputs, outputs, count) bind(c, &
        name="gpuemit_append_columns")
      import
      integer(c_int32_t), value :: columns
      type(c_ptr), intent(in) :: inputs(*)
      type(c_ptr), intent(in) :: outputs(*)
      integer(c_int64_t), intent(out), optional :: count
      integer(c_int) :: c_gpuemit_append_columns
    end function c_gpuemit_append_columns

    function c_gpuemit_split(columns, inputs, keys, base, parts, outputs, offsets, order, flags, &
        count) bind(c, name="gpuemit_split")
      import
      integer(c_int32_t), value :: columns
      type(c_ptr), intent(in) :: inputs(*)
      type(c_ptr), value :: keys
      integer(c_int64_t), value :: base
      integer(c_int64_t), value :: parts
      type(c_ptr), intent(in) :: outputs(*)
      type(c_ptr), value :: offsets
      type(c_ptr), value :: order
      integer(c_int32_t), value :: flags
      integer(c_int64_t), intent(out), optional :: count
      integer(c_int) :: c_gpuemit_split
    end function c_gpuemit_split

    !> Compacts rows that lie in segments, and gives the segments' new offsets. Empty segments stay.
    function c_gpuemit_compact_segments(columns, inputs, condition, offsets, base, outputs, &
        new_offsets, flags, count) bind(c, name="gpuemit_compact_segments")
      import
      integer(c_int32_t), value :: columns
      type(c_ptr), intent(in) :: inputs(*)
      type(c_ptr), value :: condition
      type(c_ptr), value :: offsets
      integer(c_int64_t), value :: base
      type(c_ptr), intent(in) :: outputs(*)
      type(c_ptr), value :: new_offsets
      integer(c_int32_t), value :: flags
      integer(c_int64_t), intent(out), optional :: count
      integer(c_int) :: c_gpuemit_compact_segments
    end function c_gpuemit_compact_segments

    !> Keeps whole strings or lists. Range i is from `offsets[i] - base` up to `offsets[i + 1] -
    !! base`.
    function c_gpuemit_compact_ranges(input, offsets, base, condition, output, new_offsets, flags, &
        count) bind(c, name="gpuemit_compact_ranges")
      import
      type(c_ptr), value :: input
      type(c_ptr), value :: offsets
      integer(c_int64_t), value :: base
      type(c_ptr), value :: condition
      type(c_ptr), value :: output
      type(c_ptr), value :: new_offsets
      integer(c_int32_t), value :: flags
      integer(c_int64_t), intent(out), optional :: count
      integer(c_int) :: c_gpuemit_compact_ranges
    end function c_gpuemit_compact_ranges

    function c_gpuemit_offsets(counts, base, offsets, count) bind(c, name="gpuemit_offsets")
      import
      type(c_ptr), value :: counts
      integer(c_int64_t), value :: base
      type(c_ptr), value :: offsets
      integer(c_int64_t), intent(out), optional :: count
      integer(c_int) :: c_gpuemit_offsets
    end function c_gpuemit_offsets

    !> Writes each item as many times as its count says.
    function c_gpuemit_repeat(input, counts, output, flags, count) bind(c, name="gpuemit_repeat")
      import
      type(c_ptr), value :: input
      type(c_ptr), value :: counts
      type(c_ptr), value :: output
      integer(c_int32_t), value :: flags
      integer(c_int64_t), intent(out), optional :: count
      integer(c_int) :: c_gpuemit_repeat
    end function c_gpuemit_repeat

    !> Gives each output's item, and its rank among that item's outputs.
    function c_gpuemit_expand(counts, base, owners, ranks, flags, count) bind(c, &
        name="gpuemit_expand")
      import
      type(c_ptr), value :: counts
      integer(c_int64_t), value :: base
      type(c_ptr), value :: owners
      type(c_ptr), value :: ranks
      integer(c_int32_t), value :: flags
      integer(c_int64_t), intent(out), optional :: count
      integer(c_int) :: c_gpuemit_expand
    end function c_gpuemit_expand

    !> Packs the first `counts[i]` slots of each item i.
    function c_gpuemit_pack_slots(slots, counts, slots_per_item, layout, output, flags, count) &
        bind(c, name="gpuemit_pack_slots")
      import
      type(c_ptr), value :: slots
      type(c_ptr), value :: counts
      integer(c_int64_t), value :: slots_per_item
      integer(c_int), value :: layout
      type(c_ptr), value :: output
      integer(c_int32_t), value :: flags
      integer(c_int64_t), intent(out), optional :: count
      integer(c_int) :: c_gpuemit_pack_slots
    end function c_gpuemit_pack_slots

    !> Joins the ranges of `input` from `starts[i] - base` up to, but not including, `ends[i] -
    !! base`.
    function c_gpuemit_gather_ranges(input, starts, ends, base, output, offsets, flags, count) &
        bind(c, name="gpuemit_gather_ranges")
      import
      type(c_ptr), value :: input
      type(c_ptr), value :: starts
      type(c_ptr), value :: ends
      integer(c_int64_t), value :: base
      type(c_ptr), value :: output
      type(c_ptr), value :: offsets
      integer(c_int32_t), value :: flags
      integer(c_int64_t), intent(out), optional :: count
      integer(c_int) :: c_gpuemit_gather_ranges
    end function c_gpuemit_gather_ranges

    function c_gpuemit_mask(condition, output) bind(c, name="gpuemit_mask")
      import
      type(c_ptr), value :: condition
      type(c_ptr), value :: output
      integer(c_int) :: c_gpuemit_mask
    end function c_gpuemit_mask

    !> Writes one item to every kept place.
    function c_gpuemit_fill_where(condition, item, otherwise, item_bytes, output) bind(c, &
        name="gpuemit_fill_where")
      import
      type(c_ptr), value :: condition
      type(c_ptr), value :: item
      type(c_ptr), value :: otherwise
      integer(c_int64_t), value :: item_bytes
      type(c_ptr), value :: output
      integer(c_int) :: c_gpuemit_fill_where
    end function c_gpuemit_fill_where

    !> Copies each kept item to the same place in the output, and leaves the other places.
    function c_gpuemit_copy_where(input, condition, output) bind(c, name="gpuemit_copy_where")
      import
      type(c_ptr), value :: input
      type(c_ptr), value :: condition
      type(c_ptr), value :: output
      integer(c_int) :: c_gpuemit_copy_where
    end function c_gpuemit_copy_where

    !> Sets `output[i]` to `kept[i]` where a condition keeps i, and to `otherwise[i]` elsewhere, as
    !! Fortran's `MERGE` does.
    function c_gpuemit_merge(kept, otherwise, condition, output) bind(c, name="gpuemit_merge")
      import
      type(c_ptr), value :: kept
      type(c_ptr), value :: otherwise
      type(c_ptr), value :: condition
      type(c_ptr), value :: output
      integer(c_int) :: c_gpuemit_merge
    end function c_gpuemit_merge

    !> Undoes gpuemit_compact(): the k-th kept place gets `input[k]`, and the other places stay.
    function c_gpuemit_unpack(input, condition, output) bind(c, name="gpuemit_unpack")
      import
      type(c_ptr), value :: input
      type(c_ptr), value :: condition
      type(c_ptr), value :: output
      integer(c_int) :: c_gpuemit_unpack
    end function c_gpuemit_unpack

    function c_gpuemit_fill(item, item_bytes, length, output) bind(c, name="gpuemit_fill")
      import
      type(c_ptr), value :: item
      integer(c_int64_t), value :: item_bytes
      integer(c_int64_t), value :: length
      type(c_ptr), value :: output
      integer(c_int) :: c_gpuemit_fill
    end function c_gpuemit_fill

    !> Copies all of a buffer's items.
    function c_gpuemit_copy(input, output) bind(c, name="gpuemit_copy")
      import
      type(c_ptr), value :: input
      type(c_ptr), value :: output
      integer(c_int) :: c_gpuemit_copy
    end function c_gpuemit_copy

    !> Sets `output[i]` to `input[i + shift]`, or to a boundary item where there is none, as
    !! Fortran's `EOSHIFT` does.
    function c_gpuemit_shift(input, shift, boundary, item_bytes, output) bind(c, &
        name="gpuemit_shift")
      import
      type(c_ptr), value :: input
      integer(c_int64_t), value :: shift
      type(c_ptr), value :: boundary
      integer(c_int64_t), value :: item_bytes
      type(c_ptr), value :: output
      integer(c_int) :: c_gpuemit_shift
    end function c_gpuemit_shift

    !> Sets `output[i]` to `input[(i + shift) mod n]`, as Fortran's `CSHIFT` does.
    function c_gpuemit_rotate(input, shift, output) bind(c, name="gpuemit_rotate")
      import
      type(c_ptr), value :: input
      integer(c_int64_t), value :: shift
      type(c_ptr), value :: output
      integer(c_int) :: c_gpuemit_rotate
    end function c_gpuemit_rotate

    !> Does gpuemit_shift() along one axis. The items are seen as an array (outer, extent, inner),
    !! in which the last index varies fastest.
    function c_gpuemit_shift_axis(input, inner, extent, shift, boundary, item_bytes, output) &
        bind(c, name="gpuemit_shift_axis")
      import
      type(c_ptr), value :: input
      integer(c_int64_t), value :: inner
      integer(c_int64_t), value :: extent
      integer(c_int64_t), value :: shift
      type(c_ptr), value :: boundary
      integer(c_int64_t), value :: item_bytes
      type(c_ptr), value :: output
      integer(c_int) :: c_gpuemit_shift_axis
    end function c_gpuemit_shift_axis

    !> Does gpuemit_rotate() along one axis, of an array as gpuemit_shift_axis() sees it.
    function c_gpuemit_rotate_axis(input, inner, extent, shift, output) bind(c, &
        name="gpuemit_rotate_axis")
      import
      type(c_ptr), value :: input
      integer(c_int64_t), value :: inner
      integer(c_int64_t), value :: extent
      integer(c_int64_t), value :: shift
      type(c_ptr), value :: output
      integer(c_int) :: c_gpuemit_rotate_axis
    end function c_gpuemit_rotate_axis

    !> Sets `output[i]` to `input[indices[i] - base]`.
    function c_gpuemit_gather(input, indices, base, output) bind(c, name="gpuemit_gather")
      import
      type(c_ptr), value :: input
      type(c_ptr), value :: indices
      integer(c_int64_t), value :: base
      type(c_ptr), value :: output
      integer(c_int) :: c_gpuemit_gather
    end function c_gpuemit_gather

    !> Sets `output[indices[i] - base]` to `input[i]`. Where an index repeats, the last item wins.
    function c_gpuemit_scatter(input, indices, base, output) bind(c, name="gpuemit_scatter")
      import
      type(c_ptr), value :: input
      type(c_ptr), value :: indices
      integer(c_int64_t), value :: base
      type(c_ptr), value :: output
      integer(c_int) :: c_gpuemit_scatter
    end function c_gpuemit_scatter

    !> Gathers several equally long columns, and reads the indices once.
    function c_gpuemit_gather_columns(columns, inputs, indices, base, outputs, flags, count) &
        bind(c, name="gpuemit_gather_columns")
      import
      integer(c_int32_t), value :: columns
      type(c_ptr), intent(in) :: inputs(*)
      type(c_ptr), value :: indices
      integer(c_int64_t), value :: base
      type(c_ptr), intent(in) :: outputs(*)
      integer(c_int32_t), value :: flags
      integer(c_int64_t), intent(out), optional :: count
      integer(c_int) :: c_gpuemit_gather_columns
    end function c_gpuemit_gather_columns

    !> Scatters several columns. Where an index repeats, the last row wins, whole.
    function c_gpuemit_scatter_columns(columns, inputs, indices, base, outputs, flags) bind(c, &
        name="gpuemit_scatter_columns")
      import
      integer(c_int32_t), value :: columns
      type(c_ptr), intent(in) :: inputs(*)
      type(c_ptr), value :: indices
      integer(c_int64_t), value :: base
      type(c_ptr), intent(in) :: outputs(*)
      integer(c_int32_t), value :: flags
      integer(c_int) :: c_gpuemit_scatter_columns
    end function c_gpuemit_scatter_columns

    !> Sets several buffers' lengths to 0 in one launch, as gpuemit_buffer_set_length() would.
    function c_gpuemit_clear_columns(columns, buffers) bind(c, name="gpuemit_clear_columns")
      import
      integer(c_int32_t), value :: columns
      type(c_ptr), intent(in) :: buffers(*)
      integer(c_int) :: c_gpuemit_clear_columns
    end function c_gpuemit_clear_columns

    function c_gpuemit_kernel_create(context, definitions, body, kernel) bind(c, &
        name="gpuemit_kernel_create")
      import
      type(c_ptr), value :: context
      character(kind=c_char), intent(in), optional :: definitions(*)
      character(kind=c_char), intent(in) :: body(*)
      type(c_ptr), intent(out) :: kernel
      integer(c_int) :: c_gpuemit_kernel_create
    end function c_gpuemit_kernel_create

    !> Names an array, which the body reads as `name[i]`, or `name[i][k]` if its width is above 1.
    !! Its length is `name.size()`.
    function c_gpuemit_kernel_bind_array(kernel, name, buffer, flags) bind(c, &
        name="gpuemit_kernel_bind_array")
      import
      type(c_ptr), value :: kernel
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), value :: buffer
      integer(c_int32_t), value :: flags
      integer(c_int) :: c_gpuemit_kernel_bind_array
    end function c_gpuemit_kernel_bind_array

    !> Names an output, to which the body adds with `name.emit(value)`. The value is a scalar, or an
    !! array of as many scalars as the width.
    function c_gpuemit_kernel_bind_output(kernel, name, buffer, most_per_item, flags) bind(c, &
        name="gpuemit_kernel_bind_output")
      import
      type(c_ptr), value :: kernel
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), value :: buffer
      integer(c_int64_t), value :: most_per_item
      integer(c_int32_t), value :: flags
      integer(c_int) :: c_gpuemit_kernel_bind_output
    end function c_gpuemit_kernel_bind_output

    !> Makes the body run for each `k` from 0 below a count, for each `i`. The runs are shared
    !! evenly between threads, however the counts are spread. Outputs are in the order of (i, k).
    !! `most_per_item` then bounds one run, and offsets are still for each `i`.
    function c_gpuemit_kernel_set_count(kernel, count) bind(c, name="gpuemit_kernel_set_count")
      import
      type(c_ptr), value :: kernel
      character(kind=c_char), intent(in) :: count(*)
      integer(c_int) :: c_gpuemit_kernel_set_count
    end function c_gpuemit_kernel_set_count

    !> Asks for where each item's results begin in an output: n + 1 offsets, as in a CSR matrix.
    !! Under GPUEMIT_APPEND they continue from the output's length. An unordered run refuses them.
    !! The first offsets for an output make the kernel compile again.
    function c_gpuemit_kernel_bind_offsets(kernel, output_name, base, offsets) bind(c, &
        name="gpuemit_kernel_bind_offsets")
      import
      type(c_ptr), value :: kernel
      character(kind=c_char), intent(in) :: output_name(*)
      integer(c_int64_t), value :: base
      type(c_ptr), value :: offsets
      integer(c_int) :: c_gpuemit_kernel_bind_offsets
    end function c_gpuemit_kernel_bind_offsets

    !> Names a constant. Giving it another value never compiles again.
    function c_gpuemit_kernel_bind_scalar(kernel, name, type, value, value_bytes) bind(c, &
        name="gpuemit_kernel_bind_scalar")
      import
      type(c_ptr), value :: kernel
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: type
      type(c_ptr), value :: value
      integer(c_int64_t), value :: value_bytes
      integer(c_int) :: c_gpuemit_kernel_bind_scalar
    end function c_gpuemit_kernel_bind_scalar

    !> Compiles a kernel for its present bindings, or finds it in the cache. Otherwise the first run
    !! does so.
    function c_gpuemit_kernel_compile(kernel, flags) bind(c, name="gpuemit_kernel_compile")
      import
      type(c_ptr), value :: kernel
      integer(c_int32_t), value :: flags
      integer(c_int) :: c_gpuemit_kernel_compile
    end function c_gpuemit_kernel_compile

    !> Runs the body for each `i` from 0 to `items - 1`. Outputs are as for compaction, and all
    !! share one order of items. Writes to arrays survive an overflow.
    function c_gpuemit_kernel_run(kernel, items, flags, count) bind(c, name="gpuemit_kernel_run")
      import
      type(c_ptr), value :: kernel
      integer(c_int64_t), value :: items
      integer(c_int32_t), value :: flags
      integer(c_int64_t), intent(out), optional :: count
      integer(c_int) :: c_gpuemit_kernel_run
    end function c_gpuemit_kernel_run

    !> Runs the body once for each item of a buffer, with no wait for its length.
    function c_gpuemit_kernel_run_over(kernel, items, flags, count) bind(c, &
        name="gpuemit_kernel_run_over")
      import
      type(c_ptr), value :: kernel
      type(c_ptr), value :: items
      integer(c_int32_t), value :: flags
      integer(c_int64_t), intent(out), optional :: count
      integer(c_int) :: c_gpuemit_kernel_run_over
    end function c_gpuemit_kernel_run_over

    !> Ends a kernel. Its buffers, and runs already queued, are not affected.
    function c_gpuemit_kernel_destroy(kernel) bind(c, name="gpuemit_kernel_destroy")
      import
      type(c_ptr), value :: kernel
      integer(c_int) :: c_gpuemit_kernel_destroy
    end function c_gpuemit_kernel_destroy

    function c_gpuemit_table_import(context, schema, array, table) bind(c, &
        name="gpuemit_table_import")
      import
      type(c_ptr), value :: context
      type(c_ptr), value :: schema
      type(c_ptr), value :: array
      type(c_ptr), intent(out) :: table
      integer(c_int) :: c_gpuemit_table_import
    end function c_gpuemit_table_import

    !> As gpuemit_table_import(), for a record batch on any device that the context can use.
    function c_gpuemit_table_import_device(context, schema, device_array, table) bind(c, &
        name="gpuemit_table_import_device")
      import
      type(c_ptr), value :: context
      type(c_ptr), value :: schema
      type(c_ptr), value :: device_array
      type(c_ptr), intent(out) :: table
      integer(c_int) :: c_gpuemit_table_import_device
    end function c_gpuemit_table_import_device

    !> Gives a table to a consumer on the host. One that lies on a GPU is copied.
    function c_gpuemit_table_export(table, schema, array) bind(c, name="gpuemit_table_export")
      import
      type(c_ptr), value :: table
      type(c_ptr), value :: schema
      type(c_ptr), value :: array
      integer(c_int) :: c_gpuemit_table_export
    end function c_gpuemit_table_export

    !> As gpuemit_table_export(), but with no copy: the memory stays where it lies.
    function c_gpuemit_table_export_device(table, schema, device_array) bind(c, &
        name="gpuemit_table_export_device")
      import
      type(c_ptr), value :: table
      type(c_ptr), value :: schema
      type(c_ptr), value :: device_array
      integer(c_int) :: c_gpuemit_table_export_device
    end function c_gpuemit_table_export_device

    !> Copies a table into the memory of a context's device. The copy shares nothing with the table.
    function c_gpuemit_table_copy(table, context, copy) bind(c, name="gpuemit_table_copy")
      import
      type(c_ptr), value :: table
      type(c_ptr), value :: context
      type(c_ptr), intent(out) :: copy
      integer(c_int) :: c_gpuemit_table_copy
    end function c_gpuemit_table_copy

    !> Gives a table's size. Either result may be null.
    function c_gpuemit_table_describe(table, rows, columns) bind(c, name="gpuemit_table_describe")
      import
      type(c_ptr), value :: table
      integer(c_int64_t), intent(out) :: rows
      integer(c_int32_t), intent(out) :: columns
      integer(c_int) :: c_gpuemit_table_describe
    end function c_gpuemit_table_describe

    !> Makes read-only buffers of a column, for conditions and kernels. They end with the table,
    !! unless they are destroyed first. Each result may be null, and gets null if the column lacks
    !! that buffer.
    function c_gpuemit_table_column(table, name, values, validity, offsets) bind(c, &
        name="gpuemit_table_column")
      import
      type(c_ptr), value :: table
      character(kind=c_char), intent(in), optional :: name(*)
      type(c_ptr), intent(out), optional :: values
      type(c_ptr), intent(out), optional :: validity
      type(c_ptr), intent(out), optional :: offsets
      integer(c_int) :: c_gpuemit_table_column
    end function c_gpuemit_table_column

    !> Makes a table of the rows that a condition keeps, in order.
    function c_gpuemit_table_filter(table, condition, result) bind(c, name="gpuemit_table_filter")
      import
      type(c_ptr), value :: table
      type(c_ptr), value :: condition
      type(c_ptr), intent(out) :: result
      integer(c_int) :: c_gpuemit_table_filter
    end function c_gpuemit_table_filter

    !> Makes a table of the listed rows. A column too large for its 32-bit offsets is invalid data.
    function c_gpuemit_table_take(table, indices, validity, result) bind(c, &
        name="gpuemit_table_take")
      import
      type(c_ptr), value :: table
      type(c_ptr), value :: indices
      type(c_ptr), value :: validity
      type(c_ptr), intent(out) :: result
      integer(c_int) :: c_gpuemit_table_take
    end function c_gpuemit_table_take

    !> Makes a table of the same rows grouped by key, which keeps their order within each part.
    function c_gpuemit_table_split(table, keys, parts, offsets, result) bind(c, &
        name="gpuemit_table_split")
      import
      type(c_ptr), value :: table
      type(c_ptr), value :: keys
      integer(c_int64_t), value :: parts
      type(c_ptr), value :: offsets
      type(c_ptr), intent(out) :: result
      integer(c_int) :: c_gpuemit_table_split
    end function c_gpuemit_table_split

    !> Ends a table and the buffers of its columns. Its results, copies and exports live on.
    function c_gpuemit_table_destroy(table) bind(c, name="gpuemit_table_destroy")
      import
      type(c_ptr), value :: table
      integer(c_int) :: c_gpuemit_table_destroy
    end function c_gpuemit_table_destroy
  end interface
end module gpuemit_c
