// What a typed or pasted cell stands for, by the rules of `hwnet predict`.
const MISSING = /^(|\?|na|n\/a|#n\/a|nan|null)$/i;
const isGap = (text) => MISSING.test(text) || /^(-{1,3}|[–—−])$/.test(text);

// With this decimal mark, and the other one or a space between thousands.
function readingOf(text, decimal) {
  const whole = `\\d+|[1-9]\\d{0,2}([${decimal === "." ? "," : "."} '’])\\d{3}(?:\\1\\d{3})*`;
  const plain = text.replace(/[\s０-９．，]/g, (sign) => sign.normalize("NFKC")).replaceAll("−", "-");
  const match = plain.match(`^[+-]?(?:(?:${whole})(?:[${decimal}]\\d*)?|[${decimal}]\\d+)(?:[eE][+-]?\\d+)?$`);
  const value = match && Number((match[1] ? plain.replaceAll(match[1], "") : plain).replace(",", "."));
  return Number.isFinite(value) ? value : null;
}

const marksOf = (text) => [".", ","].filter((mark) => readingOf(text, mark) !== null);
const tight = (text) => text.normalize("NFKC").replace(/\s/g, "");

// The number and the unit of a cell like -$38 or 38 °C.
function splitUnit(text) {
  const before = /[A-Z]{0,2}[$€£¥₹]|(?:USD|EUR|GBP|CHF)(?=\s)/u.source;
  const after = /[%‰$€£¥₹℃℉]|°\s?[CF]?|\p{L}{1,5}[²³]?(?:\/\p{L}{1,4}[²³]?)?/u.source;
  const digits = /[+−-]?[\d.,](?:[\d.,'’\s]{0,30}\d)?(?:[eE][+-]?\d+)?/u.source;
  const [, sign, first, number, last] = text.match(new RegExp(`^([+−-]?)(${before})?\\s?(${digits})\\s?(${after})?$`, "u")) ?? [];
  return !first === !last ? [text, ""] : [sign + number, tight(first ?? last)];
}

// NaN for a gap. The other cells of the row may tell which decimal mark is meant.
function numberOf({ name, unit, input }, cell, row = [], usualMark = ".") {
  if (isGap(cell)) return NaN;
  if (/^(true|false)$/i.test(cell)) return Number(/^t/i.test(cell));
  const [text, written] = splitUnit(cell);
  const values = [...new Set(marksOf(text).map((mark) => readingOf(text, mark)))];
  if (!values.length || (written && written !== (unit ?? written))) refuse(`${name} takes a number${unit ? ` in ${unit}` : ""}, not ${cell}.`, input);
  if (values.length === 1) return values[0];
  const shown = [...new Set(row.map((each) => marksOf(splitUnit(each)[0])).filter((marks) => marks.length === 1).flat())];
  if (shown.length > 1 || !(shown.length || text.includes(usualMark))) {
    refuse(`${name}: ${text} may be ${values.join(" or ")}. Write no mark between thousands, or add a 0 to the decimals.`, input);
  }
  return readingOf(text, shown[0] ?? usualMark);
}

// One spelling for each number. A float would merge long codes.
function exactNumberOf(text) {
  const [, sign, whole, decimals, power] = text.match(/^([+-]?)(?=[.,]?\d)(\d*)[.,]?(\d*)(?:e([+-]?\d{1,3}))?$/) ?? [];
  if (sign === undefined) return null;
  const digits = (whole + decimals).replace(/0+$/, "");
  return digits ? `${BigInt(sign + digits)}e${whole.length - digits.length + Number(power ?? 0)}` : "0";
}

// The category that is spelt so, or else the only one that differs by case or as 2.0 does from 2.
function categoryOf({ categories, another }, text) {
  const folded = (each) => each.normalize("NFKC").toUpperCase().toLowerCase().trim().replace(/\s+/g, " ").replace(/\.+$/, "");
  const isInterval = (each) => /^[([][^,]+, [^,]+[)\]]$/.test(each);
  const key = (each) => isInterval(each) ? each.replace(/\.0\b/g, "") : exactNumberOf(folded(each)) ?? (MISSING.test(folded(each)) ? "" : folded(each));
  if (categories.includes(text)) return text;
  if (!text && model.takesAnyCategory) return another; // to a library, a gap is not the category NA
  const alike = categories.filter((category) => key(category) === key(text));
  return alike.length === 1 ? alike[0] : another;
}

// The lines of a spreadsheet's clipboard or of a CSV file, with quotes as they have them.
function rowsOf(text, separator) {
  const cell = new RegExp(`(?: *"((?:[^"]|"")*)" *|((?! *")[^${separator}\\n]*))(${separator}|\\n|$)`, "y");
  const rows = [[]];
  for (;;) {
    const [, quoted, bare, end] = cell.exec(text) ?? refuse("A quote in the pasted row is out of place.");
    rows.at(-1).push((quoted?.replaceAll('""', '"') ?? bare).trim());
    if (!end) return rows;
    if (end === "\n") rows.push([]);
  }
}

// A cell for each column. Without a header only the class may stand beside them, if it is a word.
function cellsOf(rows, columns, classes) {
  if (rows.length > 2) refuse("Paste one row, with or without its header. hwnet predict takes a whole table.");
  if (rows.length === 2) {
    const [header, row] = rows;
    if (header.length !== row.length) refuse(`The header has ${header.length} cells, but the row has ${row.length}.`);
    const loose = (name) => name.normalize("NFC").toLowerCase().replace(/[\s_]+/g, " ");
    return columns.map(({ name }) => {
      const places = [...header.keys()].filter((at) => (header.includes(name) ? header[at] === name : loose(header[at]) === loose(name)));
      return places.length === 1 ? row[places[0]] : refuse(`The first line must be a header with one column ${name}.`);
    });
  }
  const isClass = (cell) => classes.includes(cell) && !marksOf(cell).length && !columns.some(({ categories }) => categories.includes(cell));
  const cells = rows[0].length > columns.length ? rows[0].filter((cell) => !isClass(cell)) : rows[0];
  if (cells.length !== columns.length || rows[0].length > columns.length + 1) {
    refuse(`The row has ${rows[0].length} cells for ${columns.length} fields. Paste it together with its header.`);
  }
  return cells;
}
