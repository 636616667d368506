import { BadEntry } from "../invoice.ts";

/** The ways in which people write one kind of value. */
export interface Notation<Style extends string> {
  noun: string;
  /** The flag that chooses a style. */
  option: string;
  styles: readonly Style[];
  read(cell: string, style: Style): string | undefined;
  /** The styles in which people write such a cell, if not all. They settle a tie. */
  customary?(cell: string): readonly Style[];
}

const MAX_CELL = 100;

/** Reads cells in the style that fits the whole column: 13/02/2026 in any row settles 01/02/2026 in all the others. */
export class Column<Style extends string> {
  readonly #notation: Notation<Style>;
  readonly #allowed: readonly Style[];
  #fitting: readonly Style[];

  constructor(notation: Notation<Style>, chosen: Style | undefined) {
    this.#notation = notation;
    this.#allowed = chosen ? [chosen] : notation.styles;
    this.#fitting = this.#allowed;
  }

  observe(cell: string): void {
    const styles = this.#allowed.filter((style) => this.#as(cell, style));
    if (styles.length > 0) this.#fitting = this.#fitting.filter((style) => styles.includes(style));
  }

  /** Once every cell has been observed: settles a tie by what the layout is known to use. */
  prefer(style: Style | undefined): void {
    if (style && this.#fitting.includes(style)) this.#fitting = [style];
  }

  read(cell: string): string {
    const { noun, option } = this.#notation;
    if (!cell) throw new BadEntry("It has no {field}.", { field: noun });
    const customary = this.#fitting.filter((style) => this.#notation.customary?.(cell).includes(style));
    // In a column of mixed styles none fits, and each cell is judged by itself.
    const candidates = [customary, this.#fitting].find((styles) => styles.length > 0) ?? this.#allowed;
    const styles = candidates.filter((style) => this.#as(cell, style));
    const [value, ...others] = new Set(styles.map((style) => this.#as(cell, style)));
    if (value && others.length === 0) return value;
    const values = { noun, cell: cell.slice(0, MAX_CELL) };
    if (!value) throw new BadEntry('"{cell}" is not a valid {noun}.', values);
    const choices = styles.flatMap((style, at) => [
      [`option${at + 1}`, `${option} ${style}`],
      [`value${at + 1}`, this.#as(cell, style)],
    ]);
    const message =
      styles.length === 2
        ? 'The {noun} "{cell}" is ambiguous. Pass {option1} for {value1}, or {option2} for {value2}.'
        : 'The {noun} "{cell}" is ambiguous. Pass {option1} for {value1}, {option2} for {value2}, or {option3} for {value3}.';
    throw new BadEntry(message, { ...values, ...Object.fromEntries(choices) }, "AMBIGUOUS_VALUE");
  }

  #as(cell: string, style: Style): string | undefined {
    return cell.length > MAX_CELL ? undefined : this.#notation.read(cell, style);
  }
}
