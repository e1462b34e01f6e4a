// Highlighting only. What is or is not αProlog is for the engine's parser to say.

import { StreamLanguage, type StringStream } from "@codemirror/language";

const DECLARING = new Set(["pred", "func", "cnst", "namespace"]);
const KEYWORDS = new Set([...DECLARING, "type", "name_type", "prop", "infixl", "infixr", "infixn"]);
const CONNECTIVES = new Set(["new", "exists", "forall", "not", "is"]);

interface State {
  /** How many `(*` are open. */
  nesting: number;
  inFlatComment: boolean;
  /** The last token was a keyword that is followed by what it declares. */
  declaring: boolean;
}

function comment(stream: StringStream, state: State) {
  if (state.inFlatComment) {
    state.inFlatComment = !stream.match(/^.*?\*\//);
    if (state.inFlatComment) stream.skipToEnd();
  } else if (stream.match("(*")) state.nesting += 1;
  else if (stream.match("*)")) state.nesting -= 1;
  else if (!stream.match(/^[^(*]+/)) stream.next();
  return "comment";
}

function token(stream: StringStream, state: State) {
  if (state.nesting > 0 || state.inFlatComment) return comment(stream, state);
  if (stream.eatSpace()) return null;
  if (stream.match(/^%.*/)) return "comment";
  if (stream.match(/^\([-|*+<>=&^$#@~?\\]{1,4}\)/)) return "operator";
  state.inFlatComment = Boolean(stream.match("/*"));
  if (state.inFlatComment || stream.match("(*", false)) return comment(stream, state);

  const { declaring } = state;
  state.declaring = false;
  if (stream.match(/^#(?:use|open|type|trace|query|help|quit|check|context|validate|invalidate|save_to_file)\b/)) {
    return "annotation";
  }
  if (stream.match(/^"(?:[^"\\]|\\.)*"?|^'(?:[^\\]|\\.?)'/u)) return "string";
  if (stream.match(/^\d+/)) return "number";
  if (stream.match(/^[\p{L}_][\p{L}\p{N}_']*/u)) {
    state.declaring = DECLARING.has(stream.current());
    return styleOfWord(stream.current(), declaring);
  }
  if (stream.match(/^(?::-|[-|*+<>=&^$#@!~?\\;]+)/)) return stream.current() === "?" ? "annotation" : "operator";
  stream.next();
  return null;
}

function styleOfWord(word: string, declared: boolean) {
  if (KEYWORDS.has(word)) return "keyword";
  if (CONNECTIVES.has(word)) return "operatorKeyword";
  if (word === "true" || word === "false") return "atom";
  if (declared) return "variableName.definition";
  // Logic variables take the colour that capitalised words have in the other languages.
  return /^[\p{Lu}_]/u.test(word) ? "typeName" : null;
}

export const alphaLanguage = StreamLanguage.define<State>({
  name: "alphaprolog",
  startState: () => ({ nesting: 0, inFlatComment: false, declaring: false }),
  token,
  languageData: { commentTokens: { line: "%", block: { open: "/*", close: "*/" } } },
});
