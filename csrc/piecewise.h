/* Evaluates one level of a beltbook table: both limits as piecewise polynomials in one variable.
 * C99 and C++. Compile without fused multiply-adds (-ffp-contract=off) for identical last bits. */
#ifndef BELTBOOK_PIECEWISE_H
#define BELTBOOK_PIECEWISE_H

#include <float.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { BELTBOOK_OK = 0, BELTBOOK_OUTSIDE_TABLE = 1 } beltbook_status;

/* What the `unit` of a query does. Tables hold limits for unit = 1. */
typedef enum {
    BELTBOOK_UNSCALED = 0,   /* nothing */
    BELTBOOK_EFFICIENCY = 1, /* divides the limits */
    BELTBOOK_SIGMA = 2,      /* divides the variable and multiplies the limits */
    BELTBOOK_RATIO = 3       /* divides the variable */
} beltbook_scaling;

typedef struct {
    double last_row;            /* rows are the whole numbers from 0 to this */
    double least, greatest;     /* the range of the variable */
    double cells_per_unit;      /* cells divide that range evenly, to find a piece in one step */
    const int32_t *first_cell;  /* per row: its place in `first_piece`, or -1 if not tabulated */
    const int32_t *first_piece; /* per cell: the first piece that reaches into it */
    const double *spans;        /* per piece: its start, and the next start or DBL_MAX */
    const double *coefficients; /* per piece: (lower, upper) for powers 0 to 7 of variable - start */
} beltbook_rows;

static inline double beltbook_scale_variable(beltbook_scaling scaling, double variable, double unit)
{
    return scaling == BELTBOOK_SIGMA || scaling == BELTBOOK_RATIO ? variable / unit : variable;
}

/* Zero stays zero. Any limit whose `sign` is positive stays positive, and so is never "empty". */
static inline double beltbook_scale_limit(beltbook_scaling scaling, double limit, double unit,
                                          double sign)
{
    const double least = sign < DBL_MIN ? sign : DBL_MIN;
    if (scaling == BELTBOOK_EFFICIENCY) limit /= unit;
    if (scaling == BELTBOOK_SIGMA) limit *= unit;
    return limit > least ? limit : least;
}

/* The place in `spans`, which is twice the piece, for a variable in this cell. */
static inline ptrdiff_t beltbook_find_span(const beltbook_rows *rows, ptrdiff_t cell, double variable)
{
    ptrdiff_t span = 2 * (ptrdiff_t)rows->first_piece[cell];
    span += 2 * (ptrdiff_t)(variable >= rows->spans[span + 1]); /* the usual step, with no branch */
    while (variable >= rows->spans[span + 1]) span += 2;
    return span;
}

/* The piece that holds a variable in standard units, or -1. */
static inline ptrdiff_t beltbook_find_piece(const beltbook_rows *rows, double row, double variable)
{
    ptrdiff_t cell;
    if (!(row >= 0 && row <= rows->last_row && variable >= rows->least
          && variable <= rows->greatest))
        return -1;
    cell = rows->first_cell[(ptrdiff_t)row];
    if ((double)(ptrdiff_t)row < row || cell < 0) return -1;
    cell += (ptrdiff_t)((variable - rows->least) * rows->cells_per_unit);
    return beltbook_find_span(rows, cell, variable) / 2;
}

/* Even and odd powers of both limits run side by side, which compilers turn into vectors. */
static inline void beltbook_evaluate_piece(const beltbook_rows *rows, ptrdiff_t piece,
                                           beltbook_scaling scaling, double variable, double unit,
                                           double limits[2])
{
    const double *c = rows->coefficients + 16 * piece;
    const double t = variable - rows->spans[2 * piece], t2 = t * t, t4 = t2 * t2;
    double sums[4];
    int i;
    for (i = 0; i < 4; i++) sums[i] = (c[i] + t2 * c[4 + i]) + t4 * (c[8 + i] + t2 * c[12 + i]);
    for (i = 0; i < 2; i++)
        limits[i] = beltbook_scale_limit(scaling, sums[i] + t * sums[2 + i], unit, c[i]);
}

/* Sets limits[0] and limits[1], the lower and upper limit. The empty set is (0, 0). */
static inline beltbook_status beltbook_look_up(const beltbook_rows *rows, beltbook_scaling scaling,
                                               double row, double variable, double unit,
                                               double limits[2])
{
    const double standard = beltbook_scale_variable(scaling, variable, unit);
    const ptrdiff_t piece = beltbook_find_piece(rows, row, standard);
    if (piece < 0 || !(unit > 0 && unit <= DBL_MAX)) return BELTBOOK_OUTSIDE_TABLE;
    beltbook_evaluate_piece(rows, piece, scaling, standard, unit, limits);
    return BELTBOOK_OK;
}

#endif
