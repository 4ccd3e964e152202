// A spreadsheet quotes a cell that has a tab or a line break, and some quote one that has a quote.
const CELL = /(?:"((?:[^"]|"")*)"|([^\t\r\n]*))(\t|\r\n?|\n|$)/y;

/** The rows of cells that were copied from a spreadsheet, without the empty rows. */
export function pastedRows(text: string): string[][] {
  const rows: string[][] = [[]];
  CELL.lastIndex = 0;
  for (let found = CELL.exec(text); found; found = found[3] ? CELL.exec(text) : null) {
    const [, quoted, bare, end] = found;
    rows[rows.length - 1].push(bare ?? quoted.replaceAll('""', '"'));
    if (end !== "\t") rows.push([]);
  }
  return rows.filter((cells) => cells.some(Boolean));
}
