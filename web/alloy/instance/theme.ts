// How instances are drawn. The theme is a file of the document, in the Alloy Analyzer's `.thm` format, so that the
// Analyzer's themes open as they are, and ours travel in links and saved documents.

import type { Relation } from "../../generated/types";

const EMPTY = '<?xml version="1.0"?>\n<alloy>\n<view>\n</view>\n</alloy>\n';

/** The attributes of a `<node>` or an `<edge>`, such as `color="Red"` and `visible="no"`. */
export type Style = Partial<Record<string, string>>;

/** A field, or a witness or a function that is drawn like one. */
export function isEdge({ kind, arity }: Relation) {
  return kind === "field" || arity > 1;
}

export function isThemeFile(name: string) {
  return name.toLowerCase().endsWith(".thm");
}

export class Theme {
  private readonly document: Document;
  /** Missing if the text is no theme. */
  private readonly view: Element | null;

  constructor(text: string) {
    this.document = new DOMParser().parseFromString(text.trim() || EMPTY, "application/xml");
    this.view = this.document.querySelector("parsererror") ? null : this.document.querySelector("alloy > view");
  }

  get isReadable() {
    return this.view !== null;
  }

  isProjected({ kind, name }: Relation) {
    return kind === "sig" && this.projection(name) !== undefined;
  }

  styleOf(relation: Relation): Style {
    const attributes = this.entryOf(relation)?.parentElement?.attributes ?? [];
    return Object.fromEntries([...attributes].map(({ name, value }) => [name, value]));
  }

  /** The theme's text with a signature's projection turned on or off. */
  projecting({ name }: Relation, isOn: boolean) {
    const copy = new Theme(this.text());
    copy.projection(name)?.remove();
    if (isOn) (copy.find(":scope > projection")[0] ?? copy.add("projection")).append(copy.named("type", name));
    return copy.text();
  }

  /** The theme's text with some attributes of one relation changed. An empty value removes its attribute. */
  restyling(relation: Relation, changes: Style) {
    const copy = new Theme(this.text());
    // The Analyzer lists all that share a style in one element, so the relation moves to an element of its own.
    const entry = copy.entryOf(relation) ?? copy.newEntry(relation);
    const shared = entry.parentElement;
    const own = shared?.childElementCount === 1 ? shared : copy.add(isEdge(relation) ? "edge" : "node");
    own.append(entry);
    for (const [name, value] of Object.entries({ ...this.styleOf(relation), ...changes })) {
      if (value) own.setAttribute(name, value);
      else own.removeAttribute(name);
    }
    return copy.text();
  }

  private text() {
    return `${new XMLSerializer().serializeToString(this.document)}\n`;
  }

  private find(selector: string, name?: string) {
    const all = [...(this.view?.querySelectorAll(selector) ?? [])];
    return all.filter((element) => name === undefined || element.getAttribute("name") === name);
  }

  private projection(name: string) {
    return this.find("projection > type", name)[0];
  }

  private entryOf({ kind, name, owner }: Relation) {
    if (kind === "witness" || kind === "function") return this.find("node > set, edge > relation", name)[0];
    if (kind !== "field") return this.find("node > *", name)[0];
    // Under a projection the Analyzer writes a field without its first column, and what is left may be a set.
    const entries = this.find("edge > relation, node > set", name);
    const firstColumn = (entry: Element) => entry.firstElementChild?.getAttribute("name");
    const lacksOwner = owner !== null && this.projection(owner) !== undefined;
    return entries.find((entry) => firstColumn(entry) === owner) ?? (lacksOwner ? entries[0] : undefined);
  }

  private newEntry(relation: Relation) {
    const { kind, name, owner } = relation;
    const entry = this.named(isEdge(relation) ? "relation" : kind === "sig" ? "type" : "set", name);
    if (owner !== null) entry.append(this.named("type", owner));
    return entry;
  }

  private named(tag: string, name: string) {
    const element = this.document.createElement(tag);
    element.setAttribute("name", name);
    return element;
  }

  private add(tag: string) {
    const element = this.document.createElement(tag);
    this.view?.append(element, "\n");
    return element;
  }
}
