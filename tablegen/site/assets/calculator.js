// The calculator's form. The address keeps the query after its #, so a result can be linked to.
"use strict";
var beltbook = beltbook || {};

(() => {
  const byId = (id) => document.getElementById(id);
  const levels = new Map();
  const loading = new Map();
  let catalogue = [];
  let latestQuery = 0;

  beltbook.receive = (path, level) => levels.set(path, level);

  // A script tag, since fetch() cannot read from disk.
  beltbook.load = (path) => {
    if (!loading.has(path)) {
      const script = Object.assign(document.createElement("script"), { src: path });
      const settled = new Promise((resolve) => (script.onload = script.onerror = resolve));
      const level = settled.then(() => {
        script.remove();
        if (!levels.has(path)) loading.delete(path);
        return levels.get(path);
      });
      loading.set(path, level);
      document.head.append(script);
    }
    return loading.get(path);
  };

  const chosen = () => catalogue.find((entry) => entry.slug === byId("method").value);
  const input = (field) => byId(`field-${field.name}`);

  function show(state, answer, note) {
    byId("result").dataset.state = state;
    byId("answer").textContent = answer;
    byId("note").textContent = note;
  }

  function offer(id, options, value) {
    byId(id).replaceChildren(...options.map(([text, key]) => new Option(text, key)));
    byId(id).value = value;
  }

  // Lay the form out for an entry, with as many of these values as apply to it.
  function arrange(entry, values) {
    const models = [...new Set(catalogue.map((other) => other.model))];
    const siblings = catalogue.filter((other) => other.model === entry.model);
    const levelOptions = entry.levels.map((level) => [level.label, level.cl]);
    const asked = entry.levels.find((level) => Math.abs(level.cl - values.get("cl")) <= 1e-12);
    offer("model", models.map((model) => [model, model]), entry.model);
    offer("method", siblings.map((other) => [other.name, other.slug]), entry.slug);
    // A level that the table lacks is left unselected, never swapped for another.
    offer("cl", levelOptions, values.has("cl") ? asked?.cl : entry.levels[entry.mainLevel].cl);
    byId("about").href = entry.page;
    byId("fields").replaceChildren(
      ...entry.fields.map((field) => {
        const label = document.createElement("label");
        const box = Object.assign(document.createElement("input"), {
          id: `field-${field.name}`,
          value: values.get(field.name) ?? field.example,
          autocomplete: "off",
        });
        label.append(`${field.name}: ${field.meaning}`, box);
        return label;
      }),
    );
  }

  function formValues() {
    const values = new URLSearchParams({ method: byId("method").value, cl: byId("cl").value });
    for (const box of byId("fields").querySelectorAll("input")) {
      values.set(box.id.replace("field-", ""), box.value);
    }
    return values;
  }

  function report(entry, level, query, limits) {
    const exact = "The beltbook command computes it exactly.";
    if (!limits) {
      return show("outside", "Outside the table", `It holds ${entry.range}. ${exact}`);
    }
    const scale = query.unit ** entry.limitPower;
    if (!(scale > 1e-290 && scale < 1e290)) {
      return show("invalid", "Invalid input", "The scale is too extreme; use other units.");
    }
    const coverage = `coverage ${entry.covers ? "" : "not "}guaranteed`;
    const about = `${entry.name}, ${level.label} CL, ${coverage}. Edition ${entry.edition}.`;
    if (limits[1] === 0) {
      return show("empty", "empty", `No value of ${entry.parameter} is accepted: ${about}`);
    }
    const cells = limits.map((limit) => beltbook.spell(limit, entry.accuracy * scale));
    const tiny = limits.some((limit) => limit > 0 && limit < entry.smallLimit * scale);
    const caveat = tiny ? ` The table has few digits, or none, of so small a limit. ${exact}` : "";
    show("interval", `[${cells.join(", ")}]`, `Limits on ${entry.parameter}: ${about}${caveat}`);
  }

  async function answer() {
    const thisQuery = ++latestQuery;
    const entry = chosen();
    const level = entry.levels[byId("cl").selectedIndex];
    const values = entry.fields.map((field) => beltbook.read(field, input(field).value));
    entry.fields.forEach((field, i) => (input(field).ariaInvalid = values[i] instanceof Error));
    const error = values.find((value) => value instanceof Error);
    if (error) return show("invalid", "Invalid input", error.message);
    if (!level) return show("outside", "Outside the table", "Choose one of its confidence levels.");
    if (!levels.has(level.script)) show("loading", "Loading…", "");
    const data = await beltbook.load(level.script);
    if (thisQuery !== latestQuery) return;
    if (!data) return show("missing", "No data", `${level.script} could not be loaded.`);
    const query = Object.fromEntries(entry.fields.map((field, i) => [field.role, values[i]]));
    report(entry, level, query, beltbook.lookUp(entry, data, query));
  }

  function followAddress() {
    const values = new URLSearchParams(location.hash.slice(1));
    const named = catalogue.find((entry) => entry.slug === values.get("method"));
    arrange(named ?? catalogue[0], values);
    if (named || !values.has("method")) return answer();
    latestQuery++;
    byId("method").selectedIndex = -1;
    show("invalid", "Invalid input", `There is no method ${values.get("method")} here.`);
  }

  function followForm({ target }) {
    if (target.id === "model") {
      arrange(catalogue.find((entry) => entry.model === target.value), formValues());
    } else if (target.id === "method") {
      arrange(chosen(), formValues());
    }
    if (!chosen()) return;
    answer();
    history.replaceState(null, "", `#${formValues()}`);
  }

  beltbook.start = (entries) => {
    catalogue = beltbook.catalogue = entries;
    for (const type of ["input", "change"]) byId("calculator").addEventListener(type, followForm);
    byId("calculator").addEventListener("submit", (event) => event.preventDefault());
    addEventListener("hashchange", followAddress);
    followAddress();
  };
})();
