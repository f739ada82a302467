/**
 * @file
 * Exchanges of rows between MPI ranks, in `libgpuemit_mpi.so`.
 *
 * Every call is collective, and waits for the context's work. If one rank fails, all return its
 * status, and no rank's items or lengths change. Ranks count from 0 in every language. Rows arrive
 * in the order of their source ranks, and from each in that rank's own order. The manual's page on
 * MPI gives the costs and the limits.
 */
#ifndef GPUEMIT_MPI_H
#define GPUEMIT_MPI_H

#include <mpi.h>

#include "gpuemit.h"

#ifdef __cplusplus
extern "C" {
#endif

/**
 * @defgroup mpi MPI
 * Columns are of any types and widths, which must be the same on every rank. Under #GPUEMIT_GROW, a
 * created buffer that is too small grows by a quarter or more.
 * @{
 */

/** A context's link to the ranks of a communicator. It takes one call at a time. */
typedef struct gpuemit_exchange_s* gpuemit_exchange;

/**
 * This thread's last failure in a call of this header: the call, the rank and the cause.
 * @return Text that lasts until this thread's next failure; empty before the first, never null.
 */
const char* gpuemit_exchange_last_error(void);

/**
 * Makes an exchange. Each rank's context may be on any device.
 * @param context The context of this rank's buffers, where rows are packed and unpacked.
 * @param communicator An intracommunicator. It is duplicated, so messages never meet the caller's.
 * @param[out] exchange The new exchange; null after a failure.
 * @return #GPUEMIT_UNAVAILABLE before `MPI_Init` and after `MPI_Finalize`.
 */
gpuemit_status gpuemit_exchange_create(gpuemit_context context, MPI_Comm communicator,
                                       gpuemit_exchange* exchange);

/**
 * Ends an exchange, before or after its context, and frees its memory.
 * @param exchange An exchange, or null.
 * @return #GPUEMIT_INVALID_HANDLE if it has already ended.
 */
gpuemit_status gpuemit_exchange_destroy(gpuemit_exchange exchange);

/**
 * Moves rows to their owners, in place. The rows that stay come first, and the arrivals follow.
 * @param exchange The exchange. Its plan is not affected.
 * @param columns How many, from 1 to 1,024.
 * @param buffers The columns, all equally long.
 * @param ranks Integers of width 1, one for each row: the rank that gets it, or -1 to drop it. It
 *     may be one of the columns, or a field of one.
 * @param flags #GPUEMIT_GROW; #GPUEMIT_UNORDERED, which lets the rows that stay take any order, so
 *     that the cost follows the rows that leave.
 * @param[out] count The new length; may be null. If the call fails only because some rank's columns
 *     are too small, it is the capacity that this rank needs. After other failures it is 0.
 * @return #GPUEMIT_INVALID_DATA for a rank out of range; #GPUEMIT_OVERFLOW if rows do not fit.
 */
gpuemit_status gpuemit_exchange_migrate(gpuemit_exchange exchange, int32_t columns,
                                        const gpuemit_buffer* buffers, gpuemit_buffer ranks,
                                        int32_t flags, int64_t* count);

/**
 * Plans to copy row `rows[j] - base` to `ranks[j]`, for each entry j. A row may go to several
 * ranks, and to its own. The plan keeps a copy of both lists, and holds until another succeeds.
 * @param exchange The exchange.
 * @param rows Integers of width 1, as many as `ranks` has; or null, for row j.
 * @param base The index of the first row.
 * @param ranks Integers of width 1.
 * @param[out] count How many rows this rank will receive; may be null.
 * @return #GPUEMIT_INVALID_DATA for a rank out of range.
 */
gpuemit_status gpuemit_exchange_plan(gpuemit_exchange exchange, gpuemit_buffer rows, int64_t base,
                                     gpuemit_buffer ranks, int64_t* count);

/**
 * Copies rows of any columns by the plan.
 * @param exchange An exchange that has a plan.
 * @param columns How many, from 1 to 1,024.
 * @param inputs The columns, all equally long.
 * @param outputs One for each input, which gets the rows that arrive. It may be that input.
 * @param flags #GPUEMIT_APPEND, #GPUEMIT_GROW.
 * @return #GPUEMIT_INVALID_DATA if the plan names a row that the inputs lack; #GPUEMIT_OVERFLOW if
 *     rows do not fit.
 */
gpuemit_status gpuemit_exchange_send(gpuemit_exchange exchange, int32_t columns,
                                     const gpuemit_buffer* inputs, const gpuemit_buffer* outputs,
                                     int32_t flags);

/**
 * Returns an answer for each row that the plan brings here to the rank that it comes from.
 * @param exchange An exchange that has a plan.
 * @param columns How many, from 1 to 1,024.
 * @param inputs The columns, with a row for each one that this rank receives, in that order.
 *     None may be a field.
 * @param outputs One for each input. It is replaced, and its row j answers the plan's entry j.
 * @param flags #GPUEMIT_GROW.
 * @return #GPUEMIT_OVERFLOW if the answers do not fit.
 */
gpuemit_status gpuemit_exchange_reply(gpuemit_exchange exchange, int32_t columns,
                                      const gpuemit_buffer* inputs, const gpuemit_buffer* outputs,
                                      int32_t flags);

/** @} */

#ifdef __cplusplus
}
#endif

#endif /* GPUEMIT_MPI_H */
