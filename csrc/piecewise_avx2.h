/* look_up_each(), four elements at a time: the same operations in the same order, so the same
 * bits. Included by piecewise_loop.h. Separate passes keep many cache misses in flight at once. */
#ifndef BELTBOOK_PIECEWISE_AVX2_H
#define BELTBOOK_PIECEWISE_AVX2_H

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2"), always_inline)) static inline
#define BLOCK 512

typedef struct {
    double variable[BLOCK]; /* in standard units; NaN outside the table */
    int32_t cell[BLOCK];
    ptrdiff_t span[BLOCK]; /* twice the piece */
} block_state;

AVX2 __m256d load_four(operand from, ptrdiff_t i)
{
    const double *at = from.data + i * from.stride;
    if (from.stride == 1) return _mm256_loadu_pd(at);
    if (from.stride == 0) return _mm256_broadcast_sd(at);
    return _mm256_setr_pd(at[0], at[from.stride], at[2 * from.stride], at[3 * from.stride]);
}

AVX2 __m256d within(__m256d x, double least, double greatest)
{
    return _mm256_and_pd(_mm256_cmp_pd(x, _mm256_set1_pd(least), _CMP_GE_OQ),
                         _mm256_cmp_pd(x, _mm256_set1_pd(greatest), _CMP_LE_OQ));
}

AVX2 void find_cells(const table_level *level, beltbook_scaling scaling, __m256d row,
                     __m256d variable, __m256d unit, block_state *block, ptrdiff_t at)
{
    const beltbook_rows *rows = &level->rows;
    if (scaling == BELTBOOK_SIGMA || scaling == BELTBOOK_RATIO)
        variable = _mm256_div_pd(variable, unit);
    __m256d inside = _mm256_and_pd(within(row, level->first_row, rows->last_row),
                                   within(variable, rows->least, rows->greatest));
    inside = _mm256_and_pd(inside, _mm256_cmp_pd(row, _mm256_floor_pd(row), _CMP_EQ_OQ));
    inside = _mm256_and_pd(inside, within(unit, DBL_MIN, DBL_MAX));
    const __m256d first = _mm256_mul_pd(_mm256_sub_pd(row, _mm256_set1_pd(level->first_row)),
                                        _mm256_set1_pd(level->cells_per_row));
    const __m256d cell = _mm256_mul_pd(_mm256_sub_pd(variable, _mm256_set1_pd(rows->least)),
                                       _mm256_set1_pd(rows->cells_per_unit));
    const __m256d place = _mm256_and_pd(_mm256_add_pd(first, _mm256_floor_pd(cell)), inside);
    _mm_storeu_si128((__m128i *)(block->cell + at), _mm256_cvttpd_epi32(place));
    _mm256_storeu_pd(block->variable + at, _mm256_blendv_pd(_mm256_set1_pd(NAN), variable, inside));
}

/* (lower, upper) of the even powers, then of the odd ones. */
AVX2 __m256d power_sums(const double *c, const double *start, const double *variable)
{
    const __m256d t = _mm256_sub_pd(_mm256_broadcast_sd(variable), _mm256_broadcast_sd(start));
    const __m256d t2 = _mm256_mul_pd(t, t), t4 = _mm256_mul_pd(t2, t2);
    const __m256d low = _mm256_add_pd(_mm256_loadu_pd(c), _mm256_mul_pd(t2, _mm256_loadu_pd(c + 4)));
    const __m256d high =
        _mm256_add_pd(_mm256_loadu_pd(c + 8), _mm256_mul_pd(t2, _mm256_loadu_pd(c + 12)));
    return _mm256_mul_pd(_mm256_add_pd(low, _mm256_mul_pd(t4, high)),
                         _mm256_blend_pd(_mm256_set1_pd(1), t, 12));
}

AVX2 __m256d scale_four(beltbook_scaling scaling, __m256d limit, __m256d unit)
{
    if (scaling == BELTBOOK_EFFICIENCY) return _mm256_div_pd(limit, unit);
    return scaling == BELTBOOK_SIGMA ? _mm256_mul_pd(limit, unit) : limit;
}

/* (lower, upper) of element `at`, then of element `at` + 2. */
AVX2 __m256d evaluate_two(const beltbook_rows *rows, beltbook_scaling scaling,
                          const block_state *block, ptrdiff_t at, __m256d unit)
{
    const ptrdiff_t span = block->span[at], other_span = block->span[at + 2];
    const double *c = rows->coefficients + 8 * span, *other = rows->coefficients + 8 * other_span;
    const __m256d a = power_sums(c, rows->spans + span, block->variable + at);
    const __m256d b = power_sums(other, rows->spans + other_span, block->variable + at + 2);
    const __m256d sums =
        _mm256_add_pd(_mm256_blend_pd(a, b, 12), _mm256_permute2f128_pd(a, b, 0x21));
    /* In this order, a NaN sum comes through. */
    return _mm256_max_pd(_mm256_min_pd(_mm256_loadu2_m128d(other, c), _mm256_set1_pd(DBL_MIN)),
                         scale_four(scaling, sums, unit));
}

AVX2 int look_up_blocks(const table_level *shared, beltbook_scaling scaling, operand row,
                        operand variable, operand unit, double small, ptrdiff_t size,
                        double *lower, double *upper)
{
    const table_level level = *shared;
    const beltbook_rows *rows = &level.rows;
    block_state block;
    int misses = 0;
    for (ptrdiff_t start = 0; start < size; start += BLOCK) {
        const ptrdiff_t count = size - start < BLOCK ? size - start : BLOCK;
        for (ptrdiff_t at = 0; at < count; at += 4)
            find_cells(&level, scaling, load_four(row, start + at), load_four(variable, start + at),
                       load_four(unit, start + at), &block, at);
        for (ptrdiff_t at = 0; at < count; at++)
            block.span[at] = beltbook_find_span(rows, block.cell[at], block.variable[at]);
        for (ptrdiff_t at = 0; at < count; at += 4) {
            const ptrdiff_t i = start + at;
            const __m256d units = load_four(unit, i);
            const __m256d even = evaluate_two(rows, scaling, &block, at, _mm256_movedup_pd(units));
            const __m256d odd =
                evaluate_two(rows, scaling, &block, at + 1, _mm256_permute_pd(units, 15));
            const __m256d uppers = _mm256_unpackhi_pd(even, odd);
            _mm256_storeu_pd(lower + i, _mm256_unpacklo_pd(even, odd));
            _mm256_storeu_pd(upper + i, uppers);
            const __m256d threshold = scale_four(scaling, _mm256_set1_pd(small), units);
            const int doubtful = _mm256_movemask_pd(
                _mm256_and_pd(_mm256_cmp_pd(uppers, _mm256_setzero_pd(), _CMP_NEQ_UQ),
                              _mm256_cmp_pd(uppers, threshold, _CMP_NGE_UQ)));
            for (int lanes = doubtful; __builtin_expect(lanes, 0); lanes &= lanes - 1) {
                const ptrdiff_t one = i + __builtin_ctz(lanes);
                misses |= look_up_each(&shared->rows, scaling, row, variable, unit, small, one,
                                       one + 1, lower, upper);
            }
        }
    }
    return misses;
}

/* `size` is a multiple of 4. The commonest case gets its own copy of the loop, free of tests. */
__attribute__((target("avx2"))) static inline int
look_up_avx2(const table_level *level, beltbook_scaling scaling, operand row, operand variable,
             operand unit, double small, ptrdiff_t size, double *lower, double *upper)
{
    static const double one = 1;
    if (scaling == BELTBOOK_UNSCALED && unit.stride == 0 && unit.data[0] == 1)
        return look_up_blocks(level, BELTBOOK_UNSCALED, row, variable, (operand){&one, 0}, small,
                              size, lower, upper);
    return look_up_blocks(level, scaling, row, variable, unit, small, size, lower, upper);
}

#undef BLOCK
#undef AVX2
#endif
