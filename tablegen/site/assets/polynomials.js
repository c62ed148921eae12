// Evaluates one level of a table. It does what lookup/pieces.py and csrc/piecewise.h do, in the
// same order, and so gives the same bits.
"use strict";
var beltbook = beltbook || {};

(() => {
  const LEAST_NORMAL = 2.2250738585072014e-308;

  // The whole coefficients, in powers of u, of a Chebyshev series in 2u - 1.
  function toPowers(chebyshev) {
    const powers = chebyshev.map(() => 0);
    let previous = [-1, 2];
    let current = [1];
    for (const weight of chebyshev) {
      current.forEach((term, i) => (powers[i] += weight * term));
      const at = (terms, i) => terms[i] || 0;
      const next = chebyshev.map(
        (_, i) => 4 * at(current, i - 1) - 2 * at(current, i) - at(previous, i),
      );
      [previous, current] = [current, next];
    }
    return powers;
  }

  // The limit at distance t into a piece, and a number that is zero only if it is zero throughout.
  function evaluate(chebyshev, quantum, width, t) {
    const inverse = 1 / Math.max(width, 1e-30);
    let scale = quantum;
    const c = toPowers(chebyshev).map((power) => {
      const scaled = power * scale;
      scale *= inverse;
      return scaled;
    });
    c[0] = chebyshev.some(Boolean) ? Math.max(c[0], LEAST_NORMAL) : 0;
    const t2 = t * t;
    const sum = (i) => c[i] + t2 * c[i + 2] + t2 * t2 * (c[i + 4] + t2 * c[i + 6]);
    return [sum(0) + t * sum(1), c[0]];
  }

  // [lower, upper], which is [0, 0] for the empty set, or null outside the table.
  beltbook.lookUp = (entry, level, { row = 0, variable, unit }) => {
    const standard = entry.dividesVariable ? variable / unit : variable;
    const index = level.rows.indexOf(row);
    if (index < 0 || !(standard >= level.least && standard <= level.greatest)) return null;
    const last = level.offsets[index + 1] - 1;
    let piece = level.offsets[index];
    while (piece < last && standard >= level.starts[piece + 1]) piece++;
    const start = level.starts[piece];
    const width = (piece < last ? level.starts[piece + 1] : level.greatest) - start;
    return [0, 1].map((side) => {
      const first = (2 * piece + side) * level.order;
      const chebyshev = level.coefficients.slice(first, first + level.order);
      let [limit, sign] = evaluate(chebyshev, level.quantum, width, standard - start);
      if (entry.limitPower > 0) limit *= unit;
      if (entry.limitPower < 0) limit /= unit;
      return Math.max(limit, Math.min(sign, LEAST_NORMAL));
    });
  };
})();
