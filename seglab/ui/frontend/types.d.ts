// What Python and the browser exchange, and what the scripts add to the page's elements.

/** What a control sends. Its other fields are the business of its handler in seglab/state. */
interface Details {
  do: string;
  replaces?: boolean;
  [field: string]: any;
}

interface Action extends Details {
  tab: string;
  number: number;
  time: number;
}

/** From `to_record` in seglab/state/record.py, with what the browser adds. */
interface WorkRecord {
  state: string | null;
  revision: number;
  blank: boolean;
  files: string[];
  stamp?: string;
  title?: string;
  origin?: string;
  cover?: string;
  time?: number;
  thumbnail?: { photo: string; uri: string };
  /** Before version 4, unconfirmed actions were part of the record. */
  pending?: Action[];
}

/** The number of the last action that the server has applied, by tab. */
type Applied = Record<string, number>;

/** From `answering` in seglab/visitor.py. */
interface Reply {
  run: string;
  tab?: string;
  answers: boolean;
  refusal?: string;
  applied?: Applied;
  record?: WorkRecord;
  changes: string;
  told: string;
  link: number;
  replacing: boolean;
}

/** Whatever a selector or an event gives is taken for one of the app's controls. */
interface Control extends HTMLInputElement {
  open: boolean;
}

interface Element {
  actedAt?: number;
  isEdited?: boolean;
}

interface ParentNode {
  querySelector(selector: string): Control;
  querySelectorAll(selector: string): NodeListOf<Control>;
}

interface EventTarget {
  closest(selector: string): Control;
  matches: any;
  dataset: DOMStringMap;
}

interface Window {
  __streamlit: any;
  Plotly: any;
  seglabImport(address: any): Promise<any>;
}
