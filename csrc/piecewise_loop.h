/* Table look-ups over arrays. */
#ifndef BELTBOOK_PIECEWISE_LOOP_H
#define BELTBOOK_PIECEWISE_LOOP_H

#include <math.h>

#include "piecewise.h"

/* Why an element was left as NaN. A loop returns the union over its elements. */
enum { MISS_OUTSIDE = 1, MISS_NAN = 2, MISS_SMALL = 4 };

typedef struct {
    const double *data;
    ptrdiff_t stride; /* in doubles; 0 repeats one value */
} operand;

/* `small` is the upper limit, in standard units, under which a kernel should answer instead. */
static inline int look_up_one(const beltbook_rows *rows, beltbook_scaling scaling, double row,
                              double variable, double unit, double small, double limits[2])
{
    if (beltbook_look_up(rows, scaling, row, variable, unit, limits) != BELTBOOK_OK)
        return isnan(row) || isnan(variable) || isnan(unit) ? MISS_NAN : MISS_OUTSIDE;
    return (limits[1] > 0) & (limits[1] < beltbook_scale_limit(scaling, small, unit, 0))
        ? MISS_SMALL : 0;
}

static inline int look_up_scaled(const beltbook_rows *shared, beltbook_scaling scaling,
                                 operand row, operand variable, operand unit, double small,
                                 ptrdiff_t size, double *lower, double *upper)
{
    const beltbook_rows rows = *shared;
    int misses = 0;
    for (ptrdiff_t i = 0; i < size; i++) {
        double limits[2];
        const int miss = look_up_one(&rows, scaling, row.data[i * row.stride],
                                     variable.data[i * variable.stride],
                                     unit.data[i * unit.stride], small, limits);
        if (miss) {
            misses |= miss;
            limits[0] = limits[1] = NAN;
        }
        lower[i] = limits[0];
        upper[i] = limits[1];
    }
    return misses;
}

static inline int look_up_many(const beltbook_rows *rows, beltbook_scaling scaling, operand row,
                        operand variable, operand unit, double small, ptrdiff_t size,
                        double *lower, double *upper)
{
    return look_up_scaled(rows, scaling, row, variable, unit, small, size, lower, upper);
}

#endif
