// Reads numbers as people type them, and writes limits with no more digits than a table has.
"use strict";
var beltbook = beltbook || {};

// The value of a field, or an Error that says what is wrong with the text.
beltbook.read = (field, typed) => {
  const text = typed.trim().replaceAll("\u2212", "-");
  const subject = `${field.name} (${field.meaning})`;
  if (!text) return new Error(`Give ${subject}.`);
  if (!/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text)) {
    const hint = text.includes(",") ? ", with a point for decimals and no commas" : "";
    return new Error(`${subject} must be a number${hint}; got ${text}.`);
  }
  const value = Number(text);
  const inRange = (field.above ? value > field.least : value >= field.least) && value <= field.greatest;
  if (inRange && (!field.whole || Number.isInteger(value))) return value;
  return new Error(`${subject} must be ${field.valid_range}; got ${text}.`);
};

// `accuracy` is absolute. The last digit shown is worth at least ten times as much.
beltbook.spell = (limit, accuracy) => {
  if (limit === 0) return "0";
  const place = Math.ceil(Math.log10(accuracy) - 1e-9) + 1;
  const units = Math.round(limit / 10 ** place);
  const inFull = place >= -9 && place <= 0;
  if (units === 0) return `< ${inFull ? (10 ** place).toFixed(-place) : `1e${place}`}`;
  if (inFull) return limit.toFixed(-place);
  const [first, ...rest] = String(units);
  return `${first}${rest.length ? "." : ""}${rest.join("")}e${place + rest.length}`;
};
