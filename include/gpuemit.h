/**
 * @file
 * The C interface of gpuemit: C99, with no CUDA include.
 *
 * Every call that can fail returns a #gpuemit_status and leaves its reason in
 * gpuemit_last_error(). One that fails to make a handle gives null for it. The manual's page on
 * concepts gives the rules that all calls share.
 */
#ifndef GPUEMIT_H
#define GPUEMIT_H

#include <stdint.h>

#ifndef SWIG
/** The version of this header. gpuemit_version() gives that of the library in use. */
#define GPUEMIT_VERSION_MAJOR 2
/** @copydoc GPUEMIT_VERSION_MAJOR */
#define GPUEMIT_VERSION_MINOR 0
/** @copydoc GPUEMIT_VERSION_MAJOR */
#define GPUEMIT_VERSION_PATCH 0
#endif

#ifdef __cplusplus
extern "C" {
#endif

/**
 * @defgroup library Library
 * Handles, statuses and error text.
 *
 * A handle is a checked id, not an address: a stale or made-up one is an error, never a crash.
 * @{
 */

/** A device, with a stream of work and everything made on it. */
typedef struct gpuemit_context_s* gpuemit_context;
/** An array with a type, a width, a capacity and a length. */
typedef struct gpuemit_buffer_s* gpuemit_buffer;
/** A description of which items to keep. */
typedef struct gpuemit_condition_s* gpuemit_condition;
/** A few lines of C, compiled at run time, with the buffers and scalars that they name. */
typedef struct gpuemit_kernel_s* gpuemit_kernel;
/** An Arrow record batch: named columns of equal length, which never change. */
typedef struct gpuemit_table_s* gpuemit_table;

/** What became of a call. */
typedef enum {
  GPUEMIT_OK = 0,               /**< Success. */
  GPUEMIT_OVERFLOW = 1,         /**< The output was too small. */
  GPUEMIT_INVALID_ARGUMENT = 2, /**< Null, wrong type, unequal lengths, overlap, past a limit. */
  GPUEMIT_INVALID_HANDLE = 3,   /**< Destroyed, of another kind, or never issued. */
  GPUEMIT_INVALID_DATA = 4,     /**< A negative count, or an index or sum out of range. */
  GPUEMIT_OUT_OF_MEMORY = 5,    /**< The host or the device has too little memory. */
  GPUEMIT_UNAVAILABLE = 6,      /**< No such device, driver or run-time compiler. */
  GPUEMIT_DEVICE_ERROR = 7,     /**< CUDA reported a failure. */
  GPUEMIT_COMPILE_ERROR = 8,    /**< A run-time kernel did not compile. */
  GPUEMIT_INTERNAL_ERROR = 9,   /**< A fault in gpuemit itself. */
#ifndef SWIG
  GPUEMIT_STATUS_FORCE_32_BITS = 0x7fffffff /**< Not a status: fixes the enum's size. */
#endif
} gpuemit_status;

/** The type of a buffer's scalars. */
typedef enum {
  GPUEMIT_BIT = 1,       /**< One bit, least significant first, as in Arrow. The width is 1. */
  GPUEMIT_INT8 = 2,      /**< `int8_t` */
  GPUEMIT_UINT8 = 3,     /**< `uint8_t`; also records, with their size as the width. */
  GPUEMIT_INT16 = 4,     /**< `int16_t` */
  GPUEMIT_UINT16 = 5,    /**< `uint16_t` */
  GPUEMIT_INT32 = 6,     /**< `int32_t` */
  GPUEMIT_UINT32 = 7,    /**< `uint32_t` */
  GPUEMIT_INT64 = 8,     /**< `int64_t` */
  GPUEMIT_UINT64 = 9,    /**< `uint64_t` */
  GPUEMIT_FLOAT32 = 10,  /**< `float` */
  GPUEMIT_FLOAT64 = 11,  /**< `double` */
  GPUEMIT_FLOAT16 = 12,  /**< IEEE 754's half precision. */
  GPUEMIT_BFLOAT16 = 13, /**< The high half of a `float`. */
#ifndef SWIG
  GPUEMIT_TYPE_FORCE_32_BITS = 0x7fffffff /**< Not a type: fixes the enum's size. */
#endif
} gpuemit_type;

/** How a condition compares. NaN fails every comparison but #GPUEMIT_NE. */
typedef enum {
  GPUEMIT_LT = 1, /**< Less than. */
  GPUEMIT_LE = 2, /**< Less than or equal to. */
  GPUEMIT_EQ = 3, /**< Equal to. */
  GPUEMIT_NE = 4, /**< Not equal to. */
  GPUEMIT_GE = 5, /**< Greater than or equal to. */
  GPUEMIT_GT = 6, /**< Greater than. */
#ifndef SWIG
  GPUEMIT_COMPARISON_FORCE_32_BITS = 0x7fffffff /**< Not a comparison: fixes the enum's size. */
#endif
} gpuemit_comparison;

/** Where slot k of item i lies, among n items with `slots_per_item` slots each. */
typedef enum {
  GPUEMIT_ITEM_MAJOR = 1, /**< At `i * slots_per_item + k`. */
  GPUEMIT_SLOT_MAJOR = 2, /**< At `k * n + i`. */
#ifndef SWIG
  GPUEMIT_LAYOUT_FORCE_32_BITS = 0x7fffffff /**< Not a layout: fixes the enum's size. */
#endif
} gpuemit_layout;

/** A setting of a context. */
typedef enum {
  /**
   * The most host threads that a call uses, up to 1,024. 0, the default, is one for each core that
   * the process may use, by its affinity and its container's quota.
   */
  GPUEMIT_OPTION_THREADS = 1,
  /**
   * How much pageable host memory goes through staging at a time, up to 1 GiB. A context keeps
   * about four times as much staging memory. 0, the default, is 32 MiB on a GPU and no staging on
   * the CPU, which only gets slower with it. It also sizes the scratch memory in which a
   * generator's results wait under #GPUEMIT_GROW, for which the default is 256 MiB.
   */
  GPUEMIT_OPTION_CHUNK_BYTES = 2,
  /**
   * Where a GPU's context runs a call whose buffers are all host memory: 0 whichever is quicker, 1
   * the GPU, 2 the CPU. A context starts with 1 if its GPU was named, and with 0 if "auto" found
   * it. Run-time kernels take the CPU under 2 alone, and CUDA device code never does.
   */
  GPUEMIT_OPTION_HOST_WORK = 3,
  /**
   * 1, the default, has run-time kernels check their indices. 0 compiles later ones with no checks,
   * and a stray index may then touch any memory.
   */
  GPUEMIT_OPTION_CHECK = 4,
  /**
   * The most bytes of scratch and freed memory that a context keeps between calls. 0 keeps nothing,
   * and -1 is the default. A call that would leave more waits, and gives it all back.
   */
  GPUEMIT_OPTION_CACHED_BYTES = 5,
#ifndef SWIG
  GPUEMIT_OPTION_FORCE_32_BITS = 0x7fffffff /**< Not an option: fixes the enum's size. */
#endif
} gpuemit_option;

/** Bits of `flags`. A call refuses a bit that it does not know. */
enum {
  GPUEMIT_APPEND = 1,       /**< Add after the output's present items. */
  GPUEMIT_UNORDERED = 2,    /**< Allow any order. Columns stay aligned with each other. */
  GPUEMIT_READ_ONLY = 4,    /**< The memory is never an output. */
  GPUEMIT_PIN = 8,          /**< Page-lock host memory while it is registered, if CUDA agrees. */
  GPUEMIT_DEVICE_ONLY = 16, /**< Refuse host memory: a guard for OpenACC and OpenMP offload. */
  /**
   * Outputs grow to what the call needs, so it never overflows. The call waits. A replaced output
   * grows to the exact need, and an appended one at least doubles. Growing is as
   * gpuemit_buffer_reserve(). It is refused for a registered output, a slice, and during a capture.
   */
  GPUEMIT_GROW = 32,
  /**
   * For registering device memory: gpuemit_buffer_destroy() does not wait, and the caller frees the
   * memory in the order of the context's stream.
   */
  GPUEMIT_STREAM_ORDERED = 64,
  /** A key or index that is out of range drops its row, and is not invalid data. */
  GPUEMIT_DROP_OUTSIDE = 128,
  /** An index below `base` counts from the end: `base - 1` is the last item. */
  GPUEMIT_FROM_END = 256,
#ifndef SWIG
  GPUEMIT_FLAGS_FORCE_32_BITS = 0x7fffffff /**< Not a flag: fixes the enum's size. */
#endif
};

/**
 * The library's version.
 * @return major * 10000 + minor * 100 + patch.
 */
int32_t gpuemit_version(void);

/**
 * Describes this build: its version, its CUDA version and GPU targets, and the CPU target in use.
 * @return Static text; never null.
 */
const char* gpuemit_build_info(void);

/**
 * The name of a status.
 * @return Static text such as "GPUEMIT_OVERFLOW"; never null.
 */
const char* gpuemit_status_name(gpuemit_status status);

/**
 * This thread's last failure: the call, the argument and the cause.
 * @return Text that lasts until this thread's next failure; empty before the first, never null.
 */
const char* gpuemit_last_error(void);

/**
 * Counts the CUDA devices.
 * @param[out] count 0 where there is no driver, or the library was built without CUDA.
 */
gpuemit_status gpuemit_cuda_device_count(int32_t* count);

/**
 * @}
 * @defgroup contexts Contexts
 * Calls on one context are serialised, from any thread. Separate contexts run side by side.
 * @{
 */

/**
 * Opens a device.
 * @param device "cpu", "cuda", "cuda:N", or "auto" (also null or ""). "auto" takes the environment
 *     variable `GPUEMIT_DEVICE` if it is set, else the first usable GPU, else the CPU. "cuda" is
 *     the first usable GPU and never falls back.
 * @return #GPUEMIT_UNAVAILABLE if there is no such device.
 */
gpuemit_status gpuemit_context_create(const char* device, gpuemit_context* context);

/**
 * Waits for a context's work, then ends it and everything made from it. It ends whatever the
 * status.
 * @param context A context, or null.
 * @return The status of the first call whose fault nothing has reported, if there is one.
 */
gpuemit_status gpuemit_context_destroy(gpuemit_context context);

/**
 * Names a context's device.
 * @param[out] device "cpu" or "cuda:N", valid until the context is destroyed.
 */
gpuemit_status gpuemit_context_device(gpuemit_context context, const char** device);

/** Changes a setting. */
gpuemit_status gpuemit_context_set_option(gpuemit_context context, gpuemit_option option,
                                          int64_t value);

/**
 * Sends later work to the caller's stream, ordered after the work so far.
 *
 * The default is a private blocking stream, which is ordered with plain launches.
 * @param context The context. A CPU context takes null alone.
 * @param cuda_stream A `cudaStream_t` that lives until it is replaced or the context is destroyed,
 *     or null for the legacy stream.
 */
gpuemit_status gpuemit_context_set_stream(gpuemit_context context, void* cuda_stream);

/**
 * Gives the stream that a context's work goes to.
 * @param[out] cuda_stream A `cudaStream_t`; null on the CPU.
 */
gpuemit_status gpuemit_context_stream(gpuemit_context context, void** cuda_stream);

/**
 * Waits for all work, then reports and clears the faults of every buffer, destroyed ones too.
 * @return The status of the call that failed first, if any did.
 */
gpuemit_status gpuemit_context_synchronize(gpuemit_context context);

/**
 * Tells how much of its device's memory a context holds. Either result may be null.
 * @param[out] in_buffers The bytes of its created buffers, and of the tables that it made.
 * @param[out] cached The bytes of scratch and of freed buffers that it keeps for later calls.
 */
gpuemit_status gpuemit_context_memory(gpuemit_context context, int64_t* in_buffers,
                                      int64_t* cached);

/**
 * Waits, and gives the cached memory back, but for what live graphs and open sinks need. On a GPU,
 * CUDA makes that wait for every stream.
 */
gpuemit_status gpuemit_context_trim(gpuemit_context context);

/**
 * @}
 * @defgroup buffers Buffers
 * An item is `width` scalars of `type`, at most 2^30 bytes. Sizes and positions count items, at
 * most 2^48. Lengths live on the device, so a chain of calls needs no wait.
 * @{
 */

/**
 * Makes an empty buffer on the context's device. Its memory starts as zeros.
 * @param type The type of each scalar.
 * @param width Scalars in an item.
 * @param capacity Items that it can hold.
 */
gpuemit_status gpuemit_buffer_create(gpuemit_context context, gpuemit_type type, int64_t width,
                                     int64_t capacity, gpuemit_buffer* buffer);

/**
 * Makes a buffer of the caller's own memory, on the host or the device. It is never a snapshot.
 * @param data The first item, aligned as one scalar. With a capacity of 0 it may be null, and
 *     makes no call wait.
 * @param type The type of each scalar.
 * @param width Scalars in an item.
 * @param length Items that it holds now.
 * @param capacity Items that it can hold.
 * @param flags #GPUEMIT_READ_ONLY, #GPUEMIT_PIN, #GPUEMIT_DEVICE_ONLY, #GPUEMIT_STREAM_ORDERED.
 */
gpuemit_status gpuemit_buffer_register(gpuemit_context context, void* data, gpuemit_type type,
                                       int64_t width, int64_t length, int64_t capacity,
                                       int32_t flags, gpuemit_buffer* buffer);

/**
 * Makes a window into a buffer's capacity. It starts full and has a length of its own.
 * @param buffer The buffer, or another slice.
 * @param first The window's first item, at any byte or bit.
 * @param length The window's length and capacity.
 */
gpuemit_status gpuemit_buffer_slice(gpuemit_buffer buffer, int64_t first, int64_t length,
                                    gpuemit_buffer* slice);

/**
 * Makes a read-only view of one scalar in every item. Its length follows the buffer's.
 *
 * It can be a condition's column; the input of a compaction, an append, a gather or a copy; the
 * counts of an emission; the keys of a split; and a kernel's array.
 * @param buffer The buffer of records.
 * @param byte_offset Where the scalar lies in an item, at any alignment.
 * @param type The scalar's type; not #GPUEMIT_BIT.
 */
gpuemit_status gpuemit_buffer_field(gpuemit_buffer buffer, int64_t byte_offset, gpuemit_type type,
                                    gpuemit_buffer* field);

/**
 * Ends a buffer and the slices, fields and conditions made from it. Registered memory is the
 * caller's to free on return, or under #GPUEMIT_STREAM_ORDERED in the order of the stream.
 * @param buffer A buffer, or null.
 */
gpuemit_status gpuemit_buffer_destroy(gpuemit_buffer buffer);

/**
 * Gives a buffer's shape. Each result may be null.
 * @param[out] type The type of each scalar.
 * @param[out] width Scalars in an item.
 * @param[out] capacity Items that it can hold.
 */
gpuemit_status gpuemit_buffer_describe(gpuemit_buffer buffer, gpuemit_type* type, int64_t* width,
                                       int64_t* capacity);

/**
 * Gives the address of the first item, which holds until the buffer grows.
 * @param buffer The buffer; not a field, nor a slice that starts inside a byte.
 * @param[out] data The address, on the device or the host.
 */
gpuemit_status gpuemit_buffer_data(gpuemit_buffer buffer, void** data);

/**
 * Waits, and gives a buffer's length.
 * @param[out] length Filled in even when a fault is reported.
 * @return Any fault that the buffer carried, which is then cleared.
 */
gpuemit_status gpuemit_buffer_length(gpuemit_buffer buffer, int64_t* length);

/**
 * Waits, and gives the length that the call which overflowed a buffer needed; else its length.
 * Calls after that one did no work and are not counted. A buffer that only inherited the fault
 * gives its length.
 * @param[out] length Filled in even when a fault is reported.
 * @return Any fault that the buffer carried, which is then cleared.
 */
gpuemit_status gpuemit_buffer_required(gpuemit_buffer buffer, int64_t* length);

/**
 * Sets a buffer's length and leaves its memory, and any fault that it carries, as they are.
 * @param length From 0 to the capacity.
 */
gpuemit_status gpuemit_buffer_set_length(gpuemit_buffer buffer, int64_t length);

/**
 * Gives a buffer's length to the caller's own kernel, and to the buffers that it will fill, with no
 * wait.
 *
 * The kernel may use that many items of `buffer` and of each output. So it reads 0 if `buffer`
 * carries a fault, which passes to the outputs, and the least capacity if an output overflows.
 * @param columns How many outputs, from 0 to 1,024.
 * @param outputs Of any types and widths; may be null if there are none. Each gets the length, and
 *     its memory stays as it is. `buffer` may be among them, and keeps its own.
 * @param[out] length Gets an address in the device's memory, for work that follows on the context's
 *     stream; may be null. The address is the same for the buffer's life, and only this call
 *     changes the number there.
 */
gpuemit_status gpuemit_buffer_share_length(gpuemit_buffer buffer, int32_t columns,
                                           const gpuemit_buffer* outputs, const int64_t** length);

/**
 * Puts a buffer's length into another buffer with no wait.
 * @param destination Gets one integer. A length that does not fit its type is invalid data.
 */
gpuemit_status gpuemit_buffer_store_length(gpuemit_buffer buffer, gpuemit_buffer destination);

/**
 * Puts how many items the last call needed in a buffer into another, with no wait, and clears the
 * overflow if they did not fit. It is for outputs of a fixed size, where being cut short is meant.
 * Any other fault passes to `destination`.
 * @param buffer The output to ask about.
 * @param destination Gets one integer, for which `INT64` always has room.
 */
gpuemit_status gpuemit_buffer_store_required(gpuemit_buffer buffer, gpuemit_buffer destination);

/**
 * Takes a buffer's length from another buffer with no wait.
 * @param buffer The buffer whose length is set.
 * @param source Its first integer is the length. A negative one, or none, is invalid data; one
 *     past the capacity is an overflow.
 */
gpuemit_status gpuemit_buffer_load_length(gpuemit_buffer buffer, gpuemit_buffer source);

/**
 * Grows a created buffer and keeps its items. Slices, fields and conditions follow it; raw
 * pointers do not, and an appender or a captured graph that still has the old memory is a fault.
 * @param capacity The capacity wanted. One that the buffer already has changes nothing.
 */
gpuemit_status gpuemit_buffer_reserve(gpuemit_buffer buffer, int64_t capacity);

/**
 * Waits, and copies items from the host into a buffer, extending its length to cover them.
 * @param first Where they go; at most the length so far.
 * @param length How many items. Passing the capacity is an overflow, and writes nothing.
 * @param host The items. Bits start at bit 0 of the first byte.
 * @return Any fault that the buffer carried, in which case nothing is written.
 */
gpuemit_status gpuemit_buffer_write(gpuemit_buffer buffer, int64_t first, int64_t length,
                                    const void* host);

/**
 * Waits, and copies items from a buffer to the host.
 * @param first The first item to read.
 * @param length How many items, all within the buffer's length.
 * @param[out] host Gets the items. Bits start at bit 0; the last byte's other bits stay.
 * @return Any fault that the buffer carried, in which case nothing is read.
 */
gpuemit_status gpuemit_buffer_read(gpuemit_buffer buffer, int64_t first, int64_t length,
                                   void* host);

/**
 * @}
 * @defgroup conditions Conditions
 * A condition reads its columns each time a call takes it. Columns have width 1 and must be equally
 * long. Comparisons are exact mathematics, not C conversions: every `UINT8` is below 300, no
 * `UINT32` is below -1, and `0.1f` is above 0.1. A condition has at most 256 terms.
 *
 * A table's column, from gpuemit_table_column(), is tested by value, and a null fails a test and
 * also its negation. The manual's page on Arrow tables has the rules.
 * @{
 */

/**
 * Keeps the items whose mask value is not zero. NaN and subnormals are not zero; -0.0 is.
 * @param column The mask, of any type.
 */
gpuemit_status gpuemit_condition_nonzero(gpuemit_buffer column, gpuemit_condition* condition);

/**
 * Compares a column with a signed integer.
 * @param column The left side, of any type.
 */
gpuemit_status gpuemit_condition_compare_int(gpuemit_buffer column, gpuemit_comparison comparison,
                                             int64_t value, gpuemit_condition* condition);

/**
 * Compares a column with an unsigned integer.
 * @param column The left side, of any type.
 */
gpuemit_status gpuemit_condition_compare_uint(gpuemit_buffer column, gpuemit_comparison comparison,
                                              uint64_t value, gpuemit_condition* condition);

/**
 * Compares a column with a real number.
 * @param column The left side, of any type.
 * @param value The right side, which is not rounded to the column's type.
 */
gpuemit_status gpuemit_condition_compare_real(gpuemit_buffer column, gpuemit_comparison comparison,
                                              double value, gpuemit_condition* condition);

/**
 * Compares two columns, item by item.
 * @param right The right side, of the same type.
 */
gpuemit_status gpuemit_condition_compare_columns(gpuemit_buffer left, gpuemit_comparison comparison,
                                                 gpuemit_buffer right,
                                                 gpuemit_condition* condition);

/**
 * Keeps the items that are one of the given bytes.
 * @param column A column of `INT8` or `UINT8`.
 * @param bytes The bytes, in host memory; they are copied.
 */
gpuemit_status gpuemit_condition_among_bytes(gpuemit_buffer column, const void* bytes,
                                             int64_t length, gpuemit_condition* condition);

/**
 * Waits, and keeps the items that equal one of the given values. It is one term, however many there
 * are. NaN equals nothing, and 0.0 equals -0.0.
 * @param column The column, of any type.
 * @param values Scalars of the column's type, in host memory; they are copied. A `BIT` is a byte,
 *     zero or not.
 * @param length How many values, up to 2^24.
 */
gpuemit_status gpuemit_condition_among(gpuemit_buffer column, const void* values, int64_t length,
                                       gpuemit_condition* condition);

/**
 * Compares a table's column of numbers with one that is written in decimal.
 * @param column The values of a table's column.
 * @param value Such as "19.99" or "-1E+3". Against floats it is read as the nearest `double`, and
 *     otherwise exactly.
 */
gpuemit_status gpuemit_condition_compare_decimal(gpuemit_buffer column,
                                                 gpuemit_comparison comparison, const char* value,
                                                 gpuemit_condition* condition);

/**
 * Waits, and keeps the rows of a table's column that equal one of the given numbers.
 * @param column The values of a table's column.
 * @param values Up to 2^24 numbers as gpuemit_condition_compare_decimal() takes them, with a comma
 *     between each and the next.
 */
gpuemit_status gpuemit_condition_among_decimals(gpuemit_buffer column, const char* values,
                                                gpuemit_condition* condition);

/**
 * Waits, and keeps the rows of a table's column that equal one of the given strings, byte for byte.
 * @param column The values of a table's column of text or binaries, in any encoding.
 * @param bytes The strings, in host memory. They are read at once.
 * @param offsets `length + 1` of `int64_t`, in host memory. String i is from byte `offsets[i]` up
 *     to byte `offsets[i + 1]`.
 * @param length How many strings, up to 2^24.
 */
gpuemit_status gpuemit_condition_among_strings(gpuemit_buffer column, const void* bytes,
                                               const void* offsets, int64_t length,
                                               gpuemit_condition* condition);

/**
 * Keeps the items that are neither infinite nor NaN.
 * @param column The column. Every integer is finite.
 */
gpuemit_status gpuemit_condition_finite(gpuemit_buffer column, gpuemit_condition* condition);

/**
 * Keeps item 0 and each item that is not equal to the one before: the starts of runs.
 * @param column The column. Each NaN starts a run; 0.0 equals -0.0.
 */
gpuemit_status gpuemit_condition_changes(gpuemit_buffer column, gpuemit_condition* condition);

/**
 * Keeps what both conditions keep.
 * @param left A condition; it is copied.
 * @param right Another; it is copied.
 */
gpuemit_status gpuemit_condition_and(gpuemit_condition left, gpuemit_condition right,
                                     gpuemit_condition* condition);

/**
 * Keeps what either condition keeps.
 * @param left A condition; it is copied.
 * @param right Another; it is copied.
 */
gpuemit_status gpuemit_condition_or(gpuemit_condition left, gpuemit_condition right,
                                    gpuemit_condition* condition);

/**
 * Keeps what a condition rejects.
 * @param operand The condition; it is copied.
 */
gpuemit_status gpuemit_condition_not(gpuemit_condition operand, gpuemit_condition* condition);

/**
 * Ends a condition. Those that copied it live on.
 * @param condition A condition, or null.
 */
gpuemit_status gpuemit_condition_destroy(gpuemit_condition condition);

/**
 * @}
 * @defgroup compaction Compaction
 * No output or one for each item.
 *
 * Outputs are replaced, in input order, unless `flags` say otherwise. An input and its output agree
 * in type and width. A non-null `count` makes the call wait, and gets what the call produced,
 * stored or not. An output may overlap nothing else in the call, unless the call says so.
 * @{
 */

/** Waits, and counts the items that a condition keeps. */
gpuemit_status gpuemit_count(gpuemit_condition condition, int64_t* count);

/**
 * Counts along one axis, as Fortran's `COUNT` does with `dim`. The items are seen as an array
 * (outer, extent, inner), in which the last index varies fastest.
 * @param condition Which to count: a multiple of `extent * inner` items.
 * @param inner The items from one step along the axis to the next; at least 1.
 * @param extent The length of the axis; at least 1.
 * @param counts Integers of width 1, of a type that holds `extent`. Replaced by `outer * inner`
 *     counts.
 */
gpuemit_status gpuemit_count_axis(gpuemit_condition condition, int64_t inner, int64_t extent,
                                  gpuemit_buffer counts);

/**
 * Copies the items that a condition keeps.
 * @param input The items, as many as the condition has.
 * @param condition Which to keep.
 * @param output Gets them. Without #GPUEMIT_APPEND it may be `input`, even if the condition reads
 *     that.
 * @param flags #GPUEMIT_APPEND, #GPUEMIT_GROW, #GPUEMIT_UNORDERED.
 * @param[out] count How many were kept; may be null.
 */
gpuemit_status gpuemit_compact(gpuemit_buffer input, gpuemit_condition condition,
                               gpuemit_buffer output, int32_t flags, int64_t* count);

/**
 * Compacts several columns under one condition, which is evaluated once.
 *
 * With every column in place and #GPUEMIT_UNORDERED, rows from the end fill the holes, so the cost
 * follows the rows dropped. That holds for gpuemit_compact() too.
 * @param columns How many, from 1 to 1,024.
 * @param inputs The columns, of any types and widths.
 * @param condition Which rows to keep.
 * @param outputs One for each input. Without #GPUEMIT_APPEND each may be its own input; such a
 *     column stays as it was if another overflows.
 * @param flags #GPUEMIT_APPEND, #GPUEMIT_GROW, #GPUEMIT_UNORDERED.
 * @param[out] count How many rows were kept; may be null.
 */
gpuemit_status gpuemit_compact_columns(int32_t columns, const gpuemit_buffer* inputs,
                                       gpuemit_condition condition, const gpuemit_buffer* outputs,
                                       int32_t flags, int64_t* count);

/**
 * Sends each item to one of two outputs, both in input order.
 * @param condition Which to keep.
 * @param kept Gets the items that the condition keeps.
 * @param rejected Gets the others. Under #GPUEMIT_APPEND, neither gets longer if either overflows.
 * @param flags #GPUEMIT_APPEND, #GPUEMIT_GROW, #GPUEMIT_UNORDERED.
 * @param[out] count How many were kept; may be null.
 */
gpuemit_status gpuemit_partition(gpuemit_buffer input, gpuemit_condition condition,
                                 gpuemit_buffer kept, gpuemit_buffer rejected, int32_t flags,
                                 int64_t* count);

/**
 * Lists the positions of the items that a condition keeps.
 * @param condition Which to keep.
 * @param base The first item's index: 0 in C, 1 in Fortran.
 * @param output Integers of width 1. An index that does not fit their type is invalid data.
 * @param flags #GPUEMIT_APPEND, #GPUEMIT_GROW, #GPUEMIT_UNORDERED.
 * @param[out] count How many were kept; may be null.
 */
gpuemit_status gpuemit_indices(gpuemit_condition condition, int64_t base, gpuemit_buffer output,
                               int32_t flags, int64_t* count);

/**
 * Lists the kept positions of each row of a mask, in that row's own slots.
 *
 * The results are what gpuemit_pack_slots() takes, with #GPUEMIT_ITEM_MAJOR.
 * @param condition Which to keep: a whole number of rows, one after another.
 * @param row_length The items in a row; at least 1.
 * @param base The index of each row's first item: 0 in C, 1 in Fortran.
 * @param slots Integers of width 1, as many as the condition has items, of a type that holds every
 *     index of a row. Each row begins with its indices; its other slots, and the length, stay.
 * @param counts Integers of width 1, of a type that holds `row_length`. Replaced by one for
 *     each row.
 * @param[out] count How many were kept in all; may be null.
 */
gpuemit_status gpuemit_indices_by_row(gpuemit_condition condition, int64_t row_length, int64_t base,
                                      gpuemit_buffer slots, gpuemit_buffer counts, int64_t* count);

/**
 * Adds all of a buffer's items after another's.
 * @param output Gets them all or, on overflow, none.
 * @param[out] count How many there are to add; may be null.
 */
gpuemit_status gpuemit_append(gpuemit_buffer input, gpuemit_buffer output, int64_t* count);

/**
 * Appends several equally long columns, each after its own output's items. If one output
 * overflows, none grows.
 * @param columns How many, from 1 to 1,024.
 * @param inputs The columns, of any types and widths.
 * @param outputs One for each input.
 * @param[out] count How many rows there are to add; may be null.
 */
gpuemit_status gpuemit_append_columns(int32_t columns, const gpuemit_buffer* inputs,
                                      const gpuemit_buffer* outputs, int64_t* count);

/**
 * @}
 * @defgroup parts Parts, segments and ranges
 * Rows that offsets divide into groups, as in a CSR matrix: n + 1 offsets bound n groups.
 *
 * Offsets are integers of width 1. One that does not fit its output's type is invalid data. Outputs
 * and `count` are as for compaction.
 * @{
 */

/**
 * Groups rows by key, and keeps their order within each part. It does not work in place.
 *
 * After an overflow the outputs hold the first rows that fit. The manual's page on choosing a call
 * says how much scratch memory it takes.
 * @param columns How many, from 0 to 1,024.
 * @param inputs The columns, of any types and widths; may be null if there are none.
 * @param keys One for each row: integers of width 1, a field of them, or `BIT`. Key k goes to part
 *     `k - base`. One with no part is invalid data, unless it is dropped.
 * @param base The first part's key, the first offset, and the first row's index in `order`.
 * @param parts How many, from 1 to 2^31.
 * @param outputs One for each input.
 * @param offsets Null, or replaced by the `parts + 1` offsets of the parts in the outputs.
 * @param order Null, or replaced by each output row's index in the input. Its integer type must
 *     hold every input row's index.
 * @param flags #GPUEMIT_DROP_OUTSIDE, #GPUEMIT_GROW; #GPUEMIT_UNORDERED, within each part.
 * @param[out] count How many rows have a part; may be null.
 */
gpuemit_status gpuemit_split(int32_t columns, const gpuemit_buffer* inputs, gpuemit_buffer keys,
                             int64_t base, int64_t parts, const gpuemit_buffer* outputs,
                             gpuemit_buffer offsets, gpuemit_buffer order, int32_t flags,
                             int64_t* count);

/**
 * Compacts rows that lie in segments, and gives the segments' new offsets. Empty segments stay.
 * @param columns How many, from 0 to 1,024.
 * @param inputs The columns, of any types and widths; may be null if there are none.
 * @param condition Which rows to keep.
 * @param offsets They begin at `base`, never fall, and end at `base` plus the number of rows. Any
 *     others are invalid data.
 * @param base The first row's index, in `offsets` and `new_offsets`.
 * @param outputs One for each input. Each may be its own input.
 * @param new_offsets Replaced by as many as `offsets` has. It may be `offsets`. Whatever is in
 *     place stays as it was if another output overflows.
 * @param flags #GPUEMIT_GROW.
 * @param[out] count How many rows were kept; may be null.
 */
gpuemit_status gpuemit_compact_segments(int32_t columns, const gpuemit_buffer* inputs,
                                        gpuemit_condition condition, gpuemit_buffer offsets,
                                        int64_t base, const gpuemit_buffer* outputs,
                                        gpuemit_buffer new_offsets, int32_t flags, int64_t* count);

/**
 * Keeps whole strings or lists. Range i is from `offsets[i] - base` up to `offsets[i + 1] - base`.
 * @param offsets One more than the condition has items, or none if it has none. A range that is
 *     reversed, or not within the input's length, is invalid data whether it is kept or not.
 * @param base The index of the first item, in `offsets` and `new_offsets`.
 * @param condition Which ranges to keep.
 * @param output Gets the kept ranges' items.
 * @param new_offsets Null, or replaced by the offsets of the kept ranges in `output`. Under
 *     #GPUEMIT_APPEND they continue from its length.
 * @param flags #GPUEMIT_APPEND, #GPUEMIT_GROW.
 * @param[out] count How many items the kept ranges have; may be null.
 */
gpuemit_status gpuemit_compact_ranges(gpuemit_buffer input, gpuemit_buffer offsets, int64_t base,
                                      gpuemit_condition condition, gpuemit_buffer output,
                                      gpuemit_buffer new_offsets, int32_t flags, int64_t* count);

/**
 * @}
 * @defgroup emission Emission
 * Any number of outputs for each item.
 *
 * Counts are of any integer type, with width 1. A negative count, a sum past 2^48, or a number that
 * does not fit its output's type is invalid data. Outputs and `count` are as for compaction.
 * @{
 */

/**
 * Turns n counts into n + 1 offsets: `base`, then `base` plus each running sum.
 * @param base The first offset.
 * @param offsets Integers of width 1.
 * @param[out] count The sum of the counts; may be null.
 */
gpuemit_status gpuemit_offsets(gpuemit_buffer counts, int64_t base, gpuemit_buffer offsets,
                               int64_t* count);

/**
 * Writes each item as many times as its count says.
 * @param counts One for each item.
 * @param output Gets the copies.
 * @param flags #GPUEMIT_APPEND, #GPUEMIT_GROW, #GPUEMIT_UNORDERED.
 * @param[out] count The sum of the counts; may be null.
 */
gpuemit_status gpuemit_repeat(gpuemit_buffer input, gpuemit_buffer counts, gpuemit_buffer output,
                              int32_t flags, int64_t* count);

/**
 * Gives each output's item, and its rank among that item's outputs.
 * @param counts How many outputs each item has.
 * @param base The number of the first item, and of the first rank.
 * @param owners Integers of width 1, or null.
 * @param ranks Integers of width 1, or null if `owners` is not.
 * @param flags #GPUEMIT_APPEND, #GPUEMIT_GROW, #GPUEMIT_UNORDERED.
 * @param[out] count The sum of the counts; may be null.
 */
gpuemit_status gpuemit_expand(gpuemit_buffer counts, int64_t base, gpuemit_buffer owners,
                              gpuemit_buffer ranks, int32_t flags, int64_t* count);

/**
 * Packs the first `counts[i]` slots of each item i.
 * @param slots Exactly `slots_per_item` for each count.
 * @param counts How many of each item's slots are filled. More than it has is invalid data.
 * @param slots_per_item How many slots each item has.
 * @param layout Where they lie.
 * @param output Gets the filled slots, item by item.
 * @param flags #GPUEMIT_APPEND, #GPUEMIT_GROW, #GPUEMIT_UNORDERED.
 * @param[out] count The sum of the counts; may be null.
 */
gpuemit_status gpuemit_pack_slots(gpuemit_buffer slots, gpuemit_buffer counts,
                                  int64_t slots_per_item, gpuemit_layout layout,
                                  gpuemit_buffer output, int32_t flags, int64_t* count);

/**
 * Joins the ranges of `input` from `starts[i] - base` up to, but not including, `ends[i] - base`.
 *
 * Ranges may overlap and come in any order. One that is reversed, or not within the input's length,
 * is invalid data.
 * @param starts Where each range begins. With null `ends`, n + 1 offsets for n ranges.
 * @param ends Where each range ends, or null.
 * @param base The index of the first item, in `starts`, `ends` and `offsets`.
 * @param output Gets the ranges' items.
 * @param offsets Null, or replaced by the n + 1 offsets of the ranges in `output`. Under
 *     #GPUEMIT_APPEND they continue from its length.
 * @param flags #GPUEMIT_APPEND, #GPUEMIT_GROW; #GPUEMIT_UNORDERED if `offsets` is null.
 * @param[out] count How many items the ranges have; may be null.
 */
gpuemit_status gpuemit_gather_ranges(gpuemit_buffer input, gpuemit_buffer starts,
                                     gpuemit_buffer ends, int64_t base, gpuemit_buffer output,
                                     gpuemit_buffer offsets, int32_t flags, int64_t* count);

/**
 * @}
 * @defgroup conditional_writes Conditional writes
 * Writes to the places that a condition keeps, at any density.
 *
 * A call that leaves some items as they are needs an output as long as the condition, and keeps
 * that length. It may store those items again unchanged, so nothing else may write them meanwhile.
 * The output may be a column that the condition reads.
 * @{
 */

/**
 * Writes 1 for each item that a condition keeps, and 0 for the others.
 * @param output Of any type, with width 1. It is replaced.
 */
gpuemit_status gpuemit_mask(gpuemit_condition condition, gpuemit_buffer output);

/**
 * Writes one item to every kept place.
 * @param condition Which places.
 * @param item One item in host memory, read at once. For `BIT` it is a byte, zero or not.
 * @param otherwise Null to leave the other places; or an item for them, and then the output is
 *     replaced whole.
 * @param item_bytes The size of each, which must be that of the output's items.
 * @param output The array to write.
 */
gpuemit_status gpuemit_fill_where(gpuemit_condition condition, const void* item,
                                  const void* otherwise, int64_t item_bytes, gpuemit_buffer output);

/**
 * Copies each kept item to the same place in the output, and leaves the other places.
 * @param input The items, as many as the condition has.
 * @param condition Which places.
 * @param output The array to write.
 */
gpuemit_status gpuemit_copy_where(gpuemit_buffer input, gpuemit_condition condition,
                                  gpuemit_buffer output);

/**
 * Sets `output[i]` to `kept[i]` where a condition keeps i, and to `otherwise[i]` elsewhere, as
 * Fortran's `MERGE` does.
 * @param kept The items for kept places, as many as the condition has.
 * @param otherwise The items for the other places, as many again.
 * @param condition Which places.
 * @param output It is replaced, and may be either input.
 */
gpuemit_status gpuemit_merge(gpuemit_buffer kept, gpuemit_buffer otherwise,
                             gpuemit_condition condition, gpuemit_buffer output);

/**
 * Undoes gpuemit_compact(): the k-th kept place gets `input[k]`, and the other places stay.
 * @param input The items. Fewer than there are kept places is invalid data, and writes nothing.
 * @param condition Which places.
 * @param output The array to write.
 */
gpuemit_status gpuemit_unpack(gpuemit_buffer input, gpuemit_condition condition,
                              gpuemit_buffer output);

/**
 * @}
 * @defgroup moves Moves
 * Whole arrays, at any byte or bit alignment. Outputs are replaced unless the call says otherwise.
 * @{
 */

/**
 * Makes an array of copies of one item.
 * @param item One item in host memory, read at once. For `BIT` it is a byte, zero or not.
 * @param item_bytes Its size, which must be that of the output's items.
 */
gpuemit_status gpuemit_fill(const void* item, int64_t item_bytes, int64_t length,
                            gpuemit_buffer output);

/**
 * Copies all of a buffer's items.
 * @param output Gets them. It may overlap `input` in any way, as with `memmove`, unless that is
 *     a field.
 */
gpuemit_status gpuemit_copy(gpuemit_buffer input, gpuemit_buffer output);

/**
 * Sets `output[i]` to `input[i + shift]`, or to a boundary item where there is none, as Fortran's
 * `EOSHIFT` does.
 * @param shift Any number; a positive one moves items toward the front.
 * @param boundary One item in host memory, read at once; or null for zero bytes.
 * @param item_bytes The size of a boundary that is not null: that of the output's items.
 * @param output Gets as many items as `input` has. It may be `input`.
 */
gpuemit_status gpuemit_shift(gpuemit_buffer input, int64_t shift, const void* boundary,
                             int64_t item_bytes, gpuemit_buffer output);

/**
 * Sets `output[i]` to `input[(i + shift) mod n]`, as Fortran's `CSHIFT` does.
 * @param input The n items.
 * @param shift Any number; a positive one moves items toward the front.
 * @param output Gets them. It may be `input`, and then the shorter side goes through scratch
 *     memory.
 */
gpuemit_status gpuemit_rotate(gpuemit_buffer input, int64_t shift, gpuemit_buffer output);

/**
 * Does gpuemit_shift() along one axis. The items are seen as an array (outer, extent, inner), in
 * which the last index varies fastest.
 * @param input A multiple of `extent * inner` items.
 * @param inner The items from one step along the axis to the next; at least 1.
 * @param extent The length of the axis; at least 1.
 * @param shift Any number of steps; a positive one moves items toward the front.
 * @param boundary One item in host memory, read at once; or null for zero bytes.
 * @param item_bytes The size of a boundary that is not null: that of the output's items.
 * @param output Gets as many items as `input` has. It may be `input`, and then they go through
 *     scratch memory.
 */
gpuemit_status gpuemit_shift_axis(gpuemit_buffer input, int64_t inner, int64_t extent,
                                  int64_t shift, const void* boundary, int64_t item_bytes,
                                  gpuemit_buffer output);

/**
 * Does gpuemit_rotate() along one axis, of an array as gpuemit_shift_axis() sees it.
 * @param input A multiple of `extent * inner` items.
 * @param inner The items from one step along the axis to the next; at least 1.
 * @param extent The length of the axis; at least 1.
 * @param shift Any number of steps; a positive one moves items toward the front.
 * @param output Gets them. It may be `input`, and then they go through scratch memory.
 */
gpuemit_status gpuemit_rotate_axis(gpuemit_buffer input, int64_t inner, int64_t extent,
                                   int64_t shift, gpuemit_buffer output);

/**
 * Sets `output[i]` to `input[indices[i] - base]`.
 * @param indices Integers of width 1. One outside the input's length is invalid data.
 * @param base The index of the first item.
 * @param output Gets one item for each index.
 */
gpuemit_status gpuemit_gather(gpuemit_buffer input, gpuemit_buffer indices, int64_t base,
                              gpuemit_buffer output);

/**
 * Sets `output[indices[i] - base]` to `input[i]`. Where an index repeats, the last item wins.
 * @param indices One for each item. One outside the output's length is invalid data, and then
 *     nothing is written.
 * @param base The index of the first place.
 * @param output The array to write, which keeps its length.
 */
gpuemit_status gpuemit_scatter(gpuemit_buffer input, gpuemit_buffer indices, int64_t base,
                               gpuemit_buffer output);

/**
 * Gathers several equally long columns, and reads the indices once.
 * @param columns How many, from 1 to 1,024.
 * @param inputs The columns, of any types and widths.
 * @param indices Integers of width 1. One outside the inputs' length is invalid data.
 * @param base The index of the first row.
 * @param outputs One for each input. Each gets one item for each index.
 * @param flags #GPUEMIT_APPEND, #GPUEMIT_FROM_END, #GPUEMIT_GROW.
 * @param[out] count How many indices there are; may be null.
 */
gpuemit_status gpuemit_gather_columns(int32_t columns, const gpuemit_buffer* inputs,
                                      gpuemit_buffer indices, int64_t base,
                                      const gpuemit_buffer* outputs, int32_t flags, int64_t* count);

/**
 * Scatters several columns. Where an index repeats, the last row wins, whole.
 *
 * #GPUEMIT_UNORDERED is the quick form, in one pass. A repeated index may then get parts of any of
 * its rows, and a bad index may leave other rows written.
 * @param columns How many, from 1 to 1,024.
 * @param inputs The columns, of any types and widths.
 * @param indices One for each row. One outside the outputs' length is invalid data unless it is
 *     dropped, and then nothing is written.
 * @param base The index of the first place.
 * @param outputs One for each input, all equally long. They keep their length.
 * @param flags #GPUEMIT_DROP_OUTSIDE, #GPUEMIT_FROM_END, #GPUEMIT_UNORDERED.
 */
gpuemit_status gpuemit_scatter_columns(int32_t columns, const gpuemit_buffer* inputs,
                                       gpuemit_buffer indices, int64_t base,
                                       const gpuemit_buffer* outputs, int32_t flags);

/**
 * Sets several buffers' lengths to 0 in one launch, as gpuemit_buffer_set_length() would.
 * @param columns How many, from 1 to 1,024.
 * @param buffers The buffers, of any types and widths.
 */
gpuemit_status gpuemit_clear_columns(int32_t columns, const gpuemit_buffer* buffers);

/**
 * @}
 * @defgroup kernels Run-time kernels
 * Your own arithmetic for each item, compiled at run time for the context's device.
 *
 * A body in C syntax runs for each `i` from 0, as in `if (x[i] < r) hits.emit(i);`. Names get their
 * types from what is bound to them. Binding a name again replaces what it had; that compiles again
 * only if its type, width, bound or access changes. A body is trusted code, as the program's own
 * is. The manual's page on kernels defines the language.
 * @{
 */

/**
 * Makes a kernel, which is not yet compiled. Its two texts are copied, and are 1 MiB at most.
 * @param context The context, which ends the kernel when it is destroyed.
 * @param definitions Functions, types and constants for the body; may be null.
 * @param body Statements to run for each `i`.
 */
gpuemit_status gpuemit_kernel_create(gpuemit_context context, const char* definitions,
                                     const char* body, gpuemit_kernel* kernel);

/**
 * Names an array, which the body reads as `name[i]`, or `name[i][k]` if its width is above 1. Its
 * length is `name.size()`.
 * @param name An identifier.
 * @param buffer A buffer of any type, or a field, which is read only. It keeps its length.
 * @param flags #GPUEMIT_READ_ONLY; or 0, and then the body may write the array and runs exactly
 *     once for each `i`.
 */
gpuemit_status gpuemit_kernel_bind_array(gpuemit_kernel kernel, const char* name,
                                         gpuemit_buffer buffer, int32_t flags);

/**
 * Names an output, to which the body adds with `name.emit(value)`. The value is a scalar, or an
 * array of as many scalars as the width.
 * @param name An identifier.
 * @param buffer A buffer of any type but `BIT`, whose items have at most 65,536 bytes.
 * @param most_per_item The most that one `i` emits; more is invalid data. 0 is no bound, and then
 *     the body may run twice, so a writable array is refused.
 * @param flags #GPUEMIT_APPEND, #GPUEMIT_GROW.
 */
gpuemit_status gpuemit_kernel_bind_output(gpuemit_kernel kernel, const char* name,
                                          gpuemit_buffer buffer, int64_t most_per_item,
                                          int32_t flags);

/**
 * Makes the body run for each `k` from 0 below a count, for each `i`. The runs are shared evenly
 * between threads, however the counts are spread. Outputs are in the order of (i, k).
 * `most_per_item` then bounds one run, and offsets are still for each `i`.
 * @param kernel The kernel. It compiles again if the count has changed.
 * @param count An integer expression in `i`, the bound arrays and the scalars; or null or empty,
 *     for one run for each `i`. It may be evaluated several times, so it cannot write, and it does
 *     not read what the body changes. A negative count is #GPUEMIT_INVALID_DATA. While it is set,
 *     `k` is an `int64_t` in the body, and nothing can be bound under that name.
 */
gpuemit_status gpuemit_kernel_set_count(gpuemit_kernel kernel, const char* count);

/**
 * Asks for where each item's results begin in an output: n + 1 offsets, as in a CSR matrix. Under
 * #GPUEMIT_APPEND they continue from the output's length. An unordered run refuses them.
 * The first offsets for an output make the kernel compile again.
 * @param output_name The name of a bound output.
 * @param base The index of the output's first item.
 * @param offsets Integers of width 1, which each run replaces; or null for no more offsets.
 */
gpuemit_status gpuemit_kernel_bind_offsets(gpuemit_kernel kernel, const char* output_name,
                                           int64_t base, gpuemit_buffer offsets);

/**
 * Names a constant. Giving it another value never compiles again.
 * @param name An identifier.
 * @param type Any type but `BIT`.
 * @param value One scalar in host memory, read at once.
 * @param value_bytes Its size, which must be that of `type`.
 */
gpuemit_status gpuemit_kernel_bind_scalar(gpuemit_kernel kernel, const char* name,
                                          gpuemit_type type, const void* value,
                                          int64_t value_bytes);

/**
 * Compiles a kernel for its present bindings, or finds it in the cache. Otherwise the first run
 * does so.
 * @param flags Those of the runs to come: #GPUEMIT_UNORDERED.
 * @return #GPUEMIT_COMPILE_ERROR, with the compiler's message in gpuemit_last_error();
 *     #GPUEMIT_UNAVAILABLE without NVRTC on a GPU, or without a C++ compiler on the CPU.
 */
gpuemit_status gpuemit_kernel_compile(gpuemit_kernel kernel, int32_t flags);

/**
 * Runs the body for each `i` from 0 to `items - 1`. Outputs are as for compaction, and all share
 * one order of items. Writes to arrays survive an overflow.
 * @param items How many times.
 * @param flags #GPUEMIT_UNORDERED; #GPUEMIT_GROW, for every output.
 * @param[out] count How many items were emitted to the output bound first; may be null.
 */
gpuemit_status gpuemit_kernel_run(gpuemit_kernel kernel, int64_t items, int32_t flags,
                                  int64_t* count);

/**
 * Runs the body once for each item of a buffer, with no wait for its length.
 * @param items Any buffer of the kernel's context that is not one of its outputs.
 * @param flags #GPUEMIT_UNORDERED; #GPUEMIT_GROW, for every output.
 * @param[out] count How many items were emitted to the output bound first; may be null.
 */
gpuemit_status gpuemit_kernel_run_over(gpuemit_kernel kernel, gpuemit_buffer items, int32_t flags,
                                       int64_t* count);

/**
 * Ends a kernel. Its buffers, and runs already queued, are not affected.
 * @param kernel A kernel, or null.
 */
gpuemit_status gpuemit_kernel_destroy(gpuemit_kernel kernel);

/**
 * @}
 * @defgroup tables Arrow tables
 * Whole record batches, through Arrow's C data and C device data interfaces.
 *
 * Arrow's structs travel as `void*`, so this header needs no Arrow include. A table never changes.
 * It lies on the host or on its context's GPU, and a result lies where its table does. The calls
 * that make a table wait, and size its memory themselves. The manual's page on Arrow tables lists
 * the types.
 * @{
 */

/**
 * Takes over a record batch in host memory, with no copy.
 *
 * On success both structs are marked as released. The array's release callback runs once nothing
 * uses its memory. After a failure both are still the caller's.
 * @param schema An `ArrowSchema` of a struct, nested at most 64 levels deep. A column of a type
 *     that tables cannot hold is refused by name.
 * @param array An `ArrowArray` with no null rows. Each column's first and last offsets are checked
 *     now, and the others by the calls that move their rows. Bad ones are invalid data.
 */
gpuemit_status gpuemit_table_import(gpuemit_context context, void* schema, void* array,
                                    gpuemit_table* table);

/**
 * As gpuemit_table_import(), for a record batch on any device that the context can use.
 * @param schema An `ArrowSchema` of a struct.
 * @param device_array An `ArrowDeviceArray` in the CPU's memory, or in CUDA's pinned, managed or
 *     device memory. The call waits for its `sync_event`, if it has one.
 */
gpuemit_status gpuemit_table_import_device(gpuemit_context context, void* schema,
                                           void* device_array, gpuemit_table* table);

/**
 * Gives a table to a consumer on the host. One that lies on a GPU is copied.
 *
 * The structs' memory outlives the table and the context, until the consumer releases it, on any
 * thread. After a failure the structs are as they were.
 * @param table The table, which lives on.
 * @param[out] schema An `ArrowSchema` to fill in.
 * @param[out] array An `ArrowArray` to fill in.
 */
gpuemit_status gpuemit_table_export(gpuemit_table table, void* schema, void* array);

/**
 * As gpuemit_table_export(), but with no copy: the memory stays where it lies.
 * @param table The table, which lives on.
 * @param[out] schema An `ArrowSchema` to fill in.
 * @param[out] device_array An `ArrowDeviceArray` to fill in, of the CPU or of CUDA. Its memory is
 *     ready, so its `sync_event` is null. Release it only when no work uses that memory.
 */
gpuemit_status gpuemit_table_export_device(gpuemit_table table, void* schema, void* device_array);

/**
 * Copies a table into the memory of a context's device. The copy shares nothing with the table.
 * @param context Its own context, or another.
 * @param[out] copy The new table, which belongs to `context`.
 */
gpuemit_status gpuemit_table_copy(gpuemit_table table, gpuemit_context context,
                                  gpuemit_table* copy);

/**
 * Gives a table's size. Either result may be null.
 * @param[out] rows How many rows it has.
 * @param[out] columns How many columns it has.
 */
gpuemit_status gpuemit_table_describe(gpuemit_table table, int64_t* rows, int32_t* columns);

/**
 * Makes read-only buffers of a column, for conditions and kernels. They end with the table, unless
 * they are destroyed first. Each result may be null, and gets null if the column lacks that buffer.
 *
 * As a condition's column, keys, counts or indices, `values` and its slices carry the column's
 * nulls and type. Elsewhere they are its storage, as a field of them always is.
 * @param name The name of exactly one of its columns.
 * @param[out] values An item for each row, which for a dictionary is its index; or the bytes of
 *     strings. Lists, structs and unions have none. Runs are expanded.
 * @param[out] validity A `BIT` for each row, which is 0 for a null.
 * @param[out] offsets For strings and lists, one more than there are rows. They count from 0.
 */
gpuemit_status gpuemit_table_column(gpuemit_table table, const char* name, gpuemit_buffer* values,
                                    gpuemit_buffer* validity, gpuemit_buffer* offsets);

/**
 * Makes a table of the rows that a condition keeps, in order.
 * @param condition One item for each row.
 */
gpuemit_status gpuemit_table_filter(gpuemit_table table, gpuemit_condition condition,
                                    gpuemit_table* result);

/**
 * Makes a table of the listed rows. A column too large for its 32-bit offsets is invalid data.
 * @param indices Integers of width 1, which count from 0. One outside the table is invalid data.
 *     In a table's column, a null gives a row of nulls.
 * @param validity Null, or a `BIT` for each index. A 0 gives a row of nulls, whatever its index.
 */
gpuemit_status gpuemit_table_take(gpuemit_table table, gpuemit_buffer indices,
                                  gpuemit_buffer validity, gpuemit_table* result);

/**
 * Makes a table of the same rows grouped by key, which keeps their order within each part.
 * @param keys One for each row, as for gpuemit_split(). One outside 0 to `parts - 1` is invalid
 *     data. A table's column must have no nulls, and a dictionary gives its codes.
 * @param parts How many, from 1 to 2^31.
 * @param offsets Null, or integers with room for the `parts + 1` offsets of the parts in the
 *     result, which replace them.
 */
gpuemit_status gpuemit_table_split(gpuemit_table table, gpuemit_buffer keys, int64_t parts,
                                   gpuemit_buffer offsets, gpuemit_table* result);

/**
 * Ends a table and the buffers of its columns. Its results, copies and exports live on.
 * @param table A table, or null.
 */
gpuemit_status gpuemit_table_destroy(gpuemit_table table);

/** @} */

#ifndef SWIG
/**
 * @defgroup header_support Support for the CUDA headers
 * For the `.cuh` headers alone, which inline the layouts that these calls take.
 * @{
 */

/**
 * Gives device code the addresses of a buffer's items, length and fault.
 * @param buffer A writable buffer of whole bytes in a GPU's context, not in pageable host memory.
 * @param layout_version The version of the view's layout.
 * @param[in,out] view States what the device code needs of the buffer, and gets the addresses.
 * @return #GPUEMIT_UNAVAILABLE in a CPU context.
 */
gpuemit_status gpuemit_buffer_device_view(gpuemit_buffer buffer, int32_t layout_version,
                                          void* view);

/**
 * Runs a generator's kernel in the caller's own binary as one call of the library.
 * @param layout_version The version of the request's layout.
 * @param request The buffers, and the function that launches the kernel.
 * @return #GPUEMIT_UNAVAILABLE in a CPU context.
 */
gpuemit_status gpuemit_launch_generator(int32_t layout_version, const void* request);

/**
 * Readies buffers for the caller's own kernel, and holds them until gpuemit_sink_close().
 * @param layout_version The version of the request's layout.
 * @param request The buffers and the order, and where to put what the kernel needs.
 * @return #GPUEMIT_UNAVAILABLE in a CPU context.
 */
gpuemit_status gpuemit_sink_open(int32_t layout_version, const void* request);

/**
 * Commits the lengths of a sink's buffers.
 * @param column One of the sink's columns.
 * @param[out] count Unless null, the call waits, and this gets how many rows were emitted.
 */
gpuemit_status gpuemit_sink_close(gpuemit_buffer column, int64_t* count);

/** @} */
#endif

#ifdef __cplusplus
}
#endif

#endif /* GPUEMIT_H */
