"use strict";

const PAGE_SIZE = 100;
const FAILURES = ["fail", "crash", "timeout", "error"];
const STATUSES = [...FAILURES, "flaky", "xpass", "xfail", "pass", "skip"];

const byId = (id) => document.getElementById(id);
const run = JSON.parse(byId("data").textContent);
const hosts = run.hosts ?? [run.environment];
const results = run.results.map((result) => ({...result, suite: result.id.split(".")[0], host: result.host ?? ""}));
const filters = byId("filters").elements;

// Strings among the children become text nodes, so nothing from a subject is ever parsed.
function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const nameOf = (result) => (result.host ? `${result.id} on ${result.host}` : result.id);

// Fills `container` a page at a time, so that a hundred thousand results stay quick.
function showPaged(container, items, render, size = PAGE_SIZE) {
  container.append(...items.slice(0, size).map(render));
  if (items.length <= size) return;
  const more = html("button", {class: "more"}, `Show more (${items.length - size} left)`);
  more.onclick = () => {
    more.remove();
    showPaged(container, items.slice(size), render);
  };
  container.append(more);
}

// The body is made when it is first opened.
function fold(summary, makeBody, open) {
  const node = html("details", {}, html("summary", {}, summary));
  const fill = () => node.children.length > 1 || node.append(html("div", {class: "body"}, makeBody()));
  node.ontoggle = fill;
  node.open = open;
  if (open) fill();
  return node;
}

const pair = (expected, actual) =>
  html("div", {class: "pair"}, html("span", {class: "muted"}, "expected"),
       html("span", {class: "muted"}, "actual"), html("pre", {}, expected), html("pre", {}, actual));

// Splits a message into its plain parts and its "expected" and "actual" parts, side by side.
function messageNodes(message) {
  const equality = /^Expected equality of these values:\n( {2}\S.*(?:\n {4}.*)*)\n( {2}\S.*(?:\n {4}.*)*)\n?([^]*)$/.exec(message);
  if (equality) {
    const [, actual, expected, rest] = equality.map((part) => part.replace(/^ {2}/gm, ""));
    return [pair(expected, actual), rest && html("pre", {}, rest)];
  }
  const labelled = /^([^]*?)^ *expected\b:? *([^]*?)\n *actual\b:? *([^]*)$/im.exec(message);
  if (!labelled) return [html("pre", {}, message)];
  const [, lead, expected] = labelled;
  const actual = message.slice(labelled.index + labelled[0].length - labelled[3].length);
  return [lead.trim() && html("pre", {}, lead.trimEnd()), pair(expected, actual)];
}

function resultBody(result) {
  const labelled = (label, text) => (text ? [html("p", {class: "muted"}, label), html("pre", {}, text)] : []);
  const failures = (result.failures ?? []).flatMap((failure) => [
    html("p", {class: "muted id"}, [failure.file, failure.line].filter(Boolean).join(":")),
    ...messageNodes(failure.message),
  ]);
  const measured = (result.measurements ?? []).map((m) => `${m.name}: expected ${m.expected}, measured ${m.measured}`);
  return [
    ...(failures.length && !result.observed && result.status !== "xfail" ? [] : labelled("reason", result.reason)),
    ...failures,
    ...labelled("remedy", result.remedy),
    ...labelled("output", result.output),
    ...labelled("measurements", measured.join("\n")),
    ...(result.hints ?? []).flatMap((hint) => labelled(hint.label, hint.text)),
    html("p", {class: "muted"}, `${result.seconds.toFixed(3)} s` +
         (result.runs ? `, ${result.failed_runs ?? 0} of ${result.runs} runs failed` : "")),
  ];
}

const resultRow = (result, open) =>
  fold([html("span", {class: `status ${result.status}`}, result.status), html("span", {class: "id"}, nameOf(result)),
        html("span", {class: "muted"}, result.reason)], () => resultBody(result), open);

function showHosts() {
  const columns = {host: "Host", kernel: "Kernel", architecture: "Architecture", cpu: "CPU", pmus: "PMUs",
                   perf_version: "perf", paranoid: "Paranoid", seed: "Seed"};
  const cells = (host) => Object.keys(columns).map((key) => html("td", {}, [host[key] ?? ""].flat().join(" ")));
  byId("hosts").append(html("tr", {}, Object.values(columns).map((title) => html("th", {}, title))),
                       ...hosts.map((host) => html("tr", {}, cells(host))));
}

function showFailures() {
  const failures = results.filter((result) => [...FAILURES, "flaky"].includes(result.status));
  byId("failures-section").hidden = failures.length === 0;
  showPaged(byId("failures"), failures, (result) => resultRow(result, failures.indexOf(result) < 3), 15);
}

function matrixCell(cell) {
  const counts = groupBy(cell, (result) => result.status);
  return html("td", {}, STATUSES.filter((status) => counts.has(status)).map((status) => {
    const button = html("button", {class: status}, `${counts.get(status).length} ${status}`);
    button.onclick = () => {
      for (const key of ["suite", "subject", "host"]) filters[key].value = cell[0][key];
      filters.status.value = status;
      filters.search.value = "";
      showCases();
      byId("cases-section").scrollIntoView();
    };
    return button;
  }));
}

function showMatrix() {
  const columnOf = (result) => (result.host ? `${result.subject} on ${result.host}` : result.subject);
  const columns = [...groupBy(results, columnOf).keys()].sort();
  byId("matrix").append(html("tr", {}, html("th", {}), columns.map((column) => html("th", {scope: "col"}, column))));
  for (const [suite, members] of groupBy(results, (result) => result.suite)) {
    const cells = groupBy(members, columnOf);
    byId("matrix").append(html("tr", {}, html("th", {scope: "row", class: "id"}, suite),
                               columns.map((column) => matrixCell(cells.get(column) ?? []))));
  }
}

function showSkips() {
  const groups = [...groupBy(results.filter((result) => result.status === "skip"), (result) => result.reason).values()];
  byId("skips-section").hidden = groups.length === 0;
  showPaged(byId("skips"), groups.sort((a, b) => b.length - a.length), (group) =>
    fold([html("span", {class: "status"}, `${group.length}`), html("span", {}, group[0].reason),
          group[0].remedy && html("span", {class: "muted"}, `Remedy: ${group[0].remedy}`)],
         () => html("pre", {}, group.map(nameOf).join("\n")), false));
}

// Both axes are logarithmic and alike, so the ideal line is the diagonal.
function accuracyPlot([title, points]) {
  const [left, bottom, side] = [44, 172, 164];
  const log = (value) => Math.log10(Math.max(value, 1));
  const logs = points.flatMap((point) => [log(point.expected), log(point.measured)]);
  const low = Math.floor(logs.reduce((a, b) => Math.min(a, b)) - 0.05);
  const high = Math.ceil(logs.reduce((a, b) => Math.max(a, b)) + 0.05);
  const along = (value) => ((log(value) - low) / (high - low)) * side;
  const worst = points.reduce((a, b) => (Math.abs(b.error ?? 0) > Math.abs(a.error ?? 0) ? b : a)).error ?? 0;
  const label = (x, y, anchor, text) => svg("text", {x, y, "text-anchor": anchor}, text);
  return html("figure", {},
    html("figcaption", {}, html("div", {class: "id"}, title),
         html("span", {class: "muted"}, `worst error ${Number((worst * 100).toPrecision(3))}%`)),
    svg("svg", {viewBox: "0 0 220 192", role: "img", "aria-label": title},
      svg("rect", {class: "frame", x: left, y: bottom - side, width: side, height: side}),
      svg("line", {class: "ideal", x1: left, y1: bottom, x2: left + side, y2: bottom - side}),
      label(left, bottom + 13, "middle", `1e${low}`), label(left + side, bottom + 13, "end", `1e${high}`),
      label(left - 4, bottom - side + 8, "end", `1e${high}`), label(left + side / 2, bottom + 13, "middle", "expected"),
      svg("text", {transform: `translate(${left - 8} ${bottom - side / 2}) rotate(-90)`, "text-anchor": "middle"}, "measured"),
      points.map((point) =>
        svg("circle", {class: FAILURES.includes(point.result.status) ? "off" : "", r: 3.5,
                       cx: left + along(point.expected), cy: bottom - along(point.measured)},
            svg("title", {}, `${nameOf(point.result)}: expected ${point.expected}, measured ${point.measured}`)))));
}

function showAccuracy() {
  const points = results.flatMap((result) => (result.measurements ?? []).map((point) => ({...point, result})));
  const plots = groupBy(points, (point) => [point.name, point.result.subject, point.result.host].filter(Boolean).join(", "));
  byId("accuracy-section").hidden = points.length === 0;
  // Real counters first.
  const isMock = ([, members]) => members[0].result.subject === "mock";
  showPaged(byId("accuracy"), [...plots].sort((a, b) => isMock(a) - isMock(b)), accuracyPlot, 8);
}

function showCases() {
  const words = filters.search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const textOf = (result) => (result.text ??=
    [nameOf(result), result.reason, ...(result.failures ?? []).map((failure) => failure.message)].join("\n").toLowerCase());
  const chosen = ["status", "suite", "subject", "host"].map((key) => [key, filters[key].value]).filter(([, value]) => value);
  const shown = results.filter((result) =>
    chosen.every(([key, value]) => result[key] === value) && words.every((word) => textOf(result).includes(word)));
  filters.count.value = `${shown.length} of ${results.length}`;
  byId("cases").replaceChildren();
  showPaged(byId("cases"), shown, (result) => resultRow(result, shown.length === 1));
}

function setUpFilters() {
  for (const key of ["status", "suite", "subject", "host"]) {
    const values = [...groupBy(results, (result) => result[key]).keys()].filter(Boolean).sort();
    filters[key].append(html("option", {value: ""}, `Any ${key}`), ...values.map((value) => html("option", {value}, value)));
    filters[key].hidden = values.length === 0;
  }
  // A link can carry a search: report.html#q=maps
  filters.search.value = new URLSearchParams(location.hash.slice(1)).get("q") ?? "";
  byId("filters").oninput = showCases;
  byId("filters").onsubmit = (event) => event.preventDefault();
}

for (const show of [showHosts, showFailures, showMatrix, showSkips, showAccuracy, setUpFilters, showCases]) show();
document.querySelector("main").hidden = false;
