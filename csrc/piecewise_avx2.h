/* look_up_each(), four elements at a time: the same operations in the same order, so the same
 * bits. Included by piecewise_loop.h. Separate passes keep many cache misses in flight at once. */
#ifndef BELTBOOK_PIECEWISE_AVX2_H
#define BELTBOOK_PIECEWISE_AVX2_H

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2"), always_inline)) static inline
#define BLOCK 512

typedef struct {
    double variable[BLOCK]; /* in standard units; NaN outside the table */
    int32_t row[BLOCK], cell[BLOCK], piece[BLOCK];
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

AVX2 void find_cells(const beltbook_rows *rows, beltbook_scaling scaling, __m256d row,
                     __m256d variable, __m256d unit, block_state *block, int at)
{
    if (scaling == BELTBOOK_SIGMA || scaling == BELTBOOK_RATIO)
        variable = _mm256_div_pd(variable, unit);
    __m256d inside = _mm256_and_pd(within(row, 0, rows->last_row),
                                   within(variable, rows->least, rows->greatest));
    inside = _mm256_and_pd(inside, _mm256_cmp_pd(row, _mm256_floor_pd(row), _CMP_EQ_OQ));
    inside = _mm256_and_pd(inside, within(unit, DBL_MIN, DBL_MAX));
    const __m256d cell = _mm256_mul_pd(_mm256_sub_pd(variable, _mm256_set1_pd(rows->least)),
                                       _mm256_set1_pd(rows->cells_per_unit));
    _mm_storeu_si128((__m128i *)(block->row + at), _mm256_cvttpd_epi32(_mm256_and_pd(row, inside)));
    _mm_storeu_si128((__m128i *)(block->cell + at),
                     _mm256_cvttpd_epi32(_mm256_and_pd(cell, inside)));
    _mm256_storeu_pd(block->variable + at, _mm256_blendv_pd(_mm256_set1_pd(NAN), variable, inside));
}

AVX2 void find_pieces(const beltbook_rows *rows, block_state *block, int size)
{
    for (int i = 0; i < size; i++) {
        int32_t first = rows->first_cell[block->row[i]];
        if (__builtin_expect(first < 0, 0)) {
            first = 0;
            block->variable[i] = NAN;
        }
        block->piece[i] = rows->first_piece[first + block->cell[i]];
    }
    for (int i = 0; i < size; i++)
        block->piece[i] = (int32_t)beltbook_step_to(rows, block->piece[i], block->variable[i]);
}

/* (lower, upper) of the even powers, then of the odd ones. */
AVX2 __m256d power_sums(const beltbook_rows *rows, ptrdiff_t piece, const double *variable)
{
    const double *c = rows->coefficients + 16 * piece;
    const __m256d t = _mm256_sub_pd(_mm256_broadcast_sd(variable),
                                    _mm256_broadcast_sd(rows->spans + 2 * piece));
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
                          const block_state *block, int at, __m256d unit)
{
    const ptrdiff_t first = block->piece[at], second = block->piece[at + 2];
    const __m256d a = power_sums(rows, first, block->variable + at);
    const __m256d b = power_sums(rows, second, block->variable + at + 2);
    const __m256d sums =
        _mm256_add_pd(_mm256_blend_pd(a, b, 12), _mm256_permute2f128_pd(a, b, 0x21));
    const __m256d signs = _mm256_loadu2_m128d(rows->coefficients + 16 * second,
                                              rows->coefficients + 16 * first);
    /* In this order, a NaN sum comes through. */
    return _mm256_max_pd(_mm256_min_pd(signs, _mm256_set1_pd(DBL_MIN)),
                         scale_four(scaling, sums, unit));
}

AVX2 int look_up_blocks(const beltbook_rows *shared, beltbook_scaling scaling, operand row,
                        operand variable, operand unit, double small, ptrdiff_t size,
                        double *lower, double *upper)
{
    const beltbook_rows rows = *shared;
    block_state block;
    int misses = 0;
    for (ptrdiff_t start = 0; start < size; start += BLOCK) {
        const int count = size - start < BLOCK ? (int)(size - start) : BLOCK;
        for (int at = 0; at < count; at += 4)
            find_cells(&rows, scaling, load_four(row, start + at), load_four(variable, start + at),
                       load_four(unit, start + at), &block, at);
        find_pieces(&rows, &block, count);
        for (int at = 0; at < count; at += 4) {
            const ptrdiff_t i = start + at;
            const __m256d units = load_four(unit, i);
            const __m256d even = evaluate_two(&rows, scaling, &block, at, _mm256_movedup_pd(units));
            const __m256d odd =
                evaluate_two(&rows, scaling, &block, at + 1, _mm256_permute_pd(units, 15));
            const __m256d uppers = _mm256_unpackhi_pd(even, odd);
            _mm256_storeu_pd(lower + i, _mm256_unpacklo_pd(even, odd));
            _mm256_storeu_pd(upper + i, uppers);
            const __m256d threshold = scale_four(scaling, _mm256_set1_pd(small), units);
            const int doubtful = _mm256_movemask_pd(
                _mm256_and_pd(_mm256_cmp_pd(uppers, _mm256_setzero_pd(), _CMP_NEQ_UQ),
                              _mm256_cmp_pd(uppers, threshold, _CMP_NGE_UQ)));
            for (int lanes = doubtful; __builtin_expect(lanes, 0); lanes &= lanes - 1) {
                const ptrdiff_t one = i + __builtin_ctz(lanes);
                misses |= look_up_each(shared, scaling, row, variable, unit, small, one, one + 1,
                                       lower, upper);
            }
        }
    }
    return misses;
}

/* `size` is a multiple of 4. The commonest case gets its own copy of the loop, free of tests. */
__attribute__((target("avx2"))) static inline int
look_up_avx2(const beltbook_rows *rows, beltbook_scaling scaling, operand row, operand variable,
             operand unit, double small, ptrdiff_t size, double *lower, double *upper)
{
    static const double one = 1;
    if (scaling == BELTBOOK_UNSCALED && unit.stride == 0 && unit.data[0] == 1)
        return look_up_blocks(rows, BELTBOOK_UNSCALED, row, variable, (operand){&one, 0}, small,
                              size, lower, upper);
    return look_up_blocks(rows, scaling, row, variable, unit, small, size, lower, upper);
}

#undef BLOCK
#undef AVX2
#endif
