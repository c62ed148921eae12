/* Table look-ups over arrays. */
#ifndef BELTBOOK_PIECEWISE_LOOP_H
#define BELTBOOK_PIECEWISE_LOOP_H

#include <math.h>

#include "piecewise.h"

/* Why an element was left as NaN. A loop returns the union over its elements. */
enum { MISS_OUTSIDE = 1, MISS_NAN = 2, MISS_SMALL = 4 };

typedef struct {
    beltbook_rows rows;
    double first_row;
    double cells_per_row; /* 0 unless the rows are consecutive, when no `first_cell` is needed */
} table_level;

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
    small = beltbook_scale_limit(scaling, small, unit, 0);
    return ((limits[1] > 0) & (limits[1] < small)) ? MISS_SMALL : 0;
}

static inline int look_up_each(const beltbook_rows *rows, beltbook_scaling scaling, operand row,
                        operand variable, operand unit, double small, ptrdiff_t start,
                        ptrdiff_t stop, double *lower, double *upper)
{
    int misses = 0;
    for (ptrdiff_t i = start; i < stop; i++) {
        double limits[2];
        const int miss = look_up_one(rows, scaling, row.data[i * row.stride],
                                     variable.data[i * variable.stride],
                                     unit.data[i * unit.stride], small, limits);
        misses |= miss;
        lower[i] = miss ? NAN : limits[0];
        upper[i] = miss ? NAN : limits[1];
    }
    return misses;
}

#if defined(__x86_64__) && defined(__GNUC__)
#include "piecewise_avx2.h"
#define HAS_AVX2 __builtin_cpu_supports("avx2")
#else
#define look_up_avx2(...) 0
#define HAS_AVX2 0
#endif

static inline int look_up_many(const table_level *level, beltbook_scaling scaling, operand row,
                               operand variable, operand unit, double small, ptrdiff_t size,
                               double *lower, double *upper)
{
    const ptrdiff_t wide = HAS_AVX2 && level->cells_per_row > 0 ? size - size % 4 : 0;
    const int misses =
        wide ? look_up_avx2(level, scaling, row, variable, unit, small, wide, lower, upper) : 0;
    return misses
        | look_up_each(&level->rows, scaling, row, variable, unit, small, wide, size, lower, upper);
}

#endif
