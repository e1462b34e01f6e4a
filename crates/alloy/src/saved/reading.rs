//! The XML of an instance, as Alloy 4 to 6 write it: an `<instance>` for each state, and then the sources.

use roxmltree::{Document, Node};
use rustc_hash::{FxHashMap, FxHashSet};
use smallscope_core::{Diagnostic, MAX_NESTING, Position, Source, Span, order_by};

use super::{Saved, SavedRelation};
use crate::Role;
use crate::model::ROOT_FILE;

type Read<T> = Result<T, Diagnostic>;

const WIDEST_INTEGER: u32 = 30;
/// A limit on states times relations, and on the atoms that signatures inherit, both of which a short file can multiply.
const MOST_ENTRIES: usize = 4_000_000;

impl Saved {
    /// Spans are in `source`, as the root file.
    pub fn read(source: &Source) -> Read<Self> {
        let document = Document::parse(&source.text).map_err(|error| malformed(source, &error))?;
        let root = document.root_element();
        let instances: Vec<Node> = children(root, "instance").collect();
        let Some(&first) = instances.first().filter(|_| root.has_tag_name("alloy")) else {
            return Err(fault(root, "this is no Alloy instance: that has an `<instance>` inside `<alloy>`"));
        };
        let mut saved = Self {
            command: first.attribute("command").unwrap_or_default().to_owned(),
            span: span_of(first),
            bit_width: number(first, "bitwidth")?.unwrap_or(0),
            longest_sequence: number(first, "maxseq")?.unwrap_or(0),
            state_count: instances.len(),
            loop_start: None,
            strings: Vec::new(),
            relations: Vec::new(),
            sources: sources(root, first),
        };
        if saved.bit_width > WIDEST_INTEGER {
            return Err(fault(first, format!("integers have at most {WIDEST_INTEGER} bits")));
        }
        let mut table = Table { state_count: instances.len(), ..Table::default() };
        for (index, &instance) in instances.iter().enumerate() {
            table.add_state(index, instance)?;
        }
        saved.strings = table.strings.iter().map(|&name| name.to_owned()).collect();
        saved.relations = table.into_relations();
        let loop_start = loop_start(first, instances.len())?;
        let is_trace = instances.len() > 1
            || saved.relations.iter().any(|relation| relation.mutable)
            || number(first, "mintrace")?.is_some_and(|least| least > 0);
        saved.loop_start = is_trace.then_some(loop_start);
        Ok(saved)
    }
}

fn malformed(source: &Source, error: &roxmltree::Error) -> Diagnostic {
    let offset = match error {
        roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode => source.text.len(),
        _ => source.offset(Position { line: error.pos().row, column: error.pos().col }),
    };
    let cause = error.to_string().replace(&format!(" at {}", error.pos()), "");
    Diagnostic::new(Span::new(ROOT_FILE, offset..offset), format!("this is not well-formed XML: {cause}"))
}

/// The start of an element's opening tag.
fn span_of(node: Node) -> Span {
    let start = node.range().start;
    Span::new(ROOT_FILE, start..start + 1)
}

fn fault(node: Node, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(span_of(node), message)
}

fn children<'a>(node: Node<'a, 'a>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.children().filter(move |child| child.has_tag_name(tag))
}

fn required<'a>(node: Node<'a, 'a>, name: &str) -> Read<&'a str> {
    node.attribute(name).ok_or_else(|| fault(node, format!("this `<{}>` has no `{name}`", node.tag_name().name())))
}

/// The Analyzer writes -1 for a number that does not apply.
fn number(node: Node, name: &str) -> Read<Option<u32>> {
    let parse = |text: &str| text.parse().map_err(|_| fault(node, format!("`{name}` must be a whole number")));
    node.attribute(name).filter(|&text| text != "-1").map(parse).transpose()
}

fn is_set(node: Node, flag: &str) -> bool {
    node.attribute(flag) == Some("yes")
}

fn label<'a>(node: Node<'a, 'a>) -> Read<&'a str> {
    required(node, "label").map(|label| label.strip_prefix("this/").unwrap_or(label))
}

fn atoms<'a>(node: Node<'a, 'a>) -> Read<Vec<&'a str>> {
    children(node, "atom").map(|atom| required(atom, "label")).collect()
}

/// For functions that look into the past, the Analyzer writes the loop several times. The last time is then the loop.
fn loop_start(first: Node, state_count: usize) -> Read<usize> {
    let length = number(first, "tracelength")?.unwrap_or(1);
    if state_count < length as usize {
        return Err(fault(first, format!("the trace has {length} states, but the file has only {state_count}")));
    }
    let period = match (number(first, "looplength")?, number(first, "backloop")?) {
        (Some(period), _) => period,
        (None, Some(start)) => length.saturating_sub(start),
        (None, None) if state_count == 1 => 1,
        (None, None) => return Err(fault(first, "this trace has neither `looplength` nor `backloop`")),
    };
    if period == 0 || period > length {
        return Err(fault(first, "the loop of this trace does not lead back to one of its states"));
    }
    Ok(state_count - period as usize)
}

/// `path` and `original` are smallscope's own, for where `filename` and `content` have to suit the Analyzer.
fn sources(root: Node, first: Node) -> Vec<(String, String)> {
    let is_main = |source: &Node| source.attribute("filename") == first.attribute("filename");
    let Some(main) = children(root, "source").find(is_main) else { return Vec::new() };
    let file = |source: Node| {
        let name = source.attribute("path").or(source.attribute("filename"))?;
        let text = source.attribute("original").or(source.attribute("content"))?;
        Some((name.replace('\\', "/"), text.to_owned()))
    };
    let others = children(root, "source").filter(|source| !is_main(source)).filter_map(file);
    file(main).map_or_else(Vec::new, |main| [main].into_iter().chain(others).collect())
}

/// The relations of all states, each under its name. Early versions of Alloy 6 leave a skolem out where it is empty.
#[derive(Default)]
struct Table<'a> {
    state_count: usize,
    relations: Vec<SavedRelation>,
    /// By tag, owner and name, and how many before it in its state have the same, as overloaded functions do.
    indices: FxHashMap<(&'a str, &'a str, &'a str, usize), usize>,
    occurrences: FxHashMap<(&'a str, &'a str, &'a str), usize>,
    strings: std::collections::BTreeSet<&'a str>,
    inherited: usize,
}

/// The `<sig>` elements of one state, by `ID`.
struct Sigs<'a>(FxHashMap<&'a str, Node<'a, 'a>>);

impl<'a> Sigs<'a> {
    fn named_by(&self, node: Node<'a, 'a>, attribute: &str) -> Read<Node<'a, 'a>> {
        let id = required(node, attribute)?;
        self.0.get(id).copied().ok_or_else(|| fault(node, format!("no signature has the `ID` {id}")))
    }
}

impl<'a> Table<'a> {
    fn add_state(&mut self, state: usize, instance: Node<'a, 'a>) -> Read<()> {
        self.occurrences.clear();
        let mut sigs = Sigs(FxHashMap::default());
        for sig in children(instance, "sig") {
            if sigs.0.insert(required(sig, "ID")?, sig).is_some() {
                return Err(fault(sig, "another signature has this `ID`"));
            }
        }
        self.add_sigs(state, instance, &sigs)?;
        for field in children(instance, "field") {
            let owner = label(sigs.named_by(field, "parentID")?)?;
            let index = self.entry(field, owner, label(field)?, Role::Field(owner.to_owned()))?;
            self.fill(index, state, field, &sigs)?;
        }
        for skolem in children(instance, "skolem") {
            let name = required(skolem, "label")?.trim_start_matches('$');
            let is_function = skolem.attribute("ID").is_some_and(|id| id.starts_with('m'));
            let role = if is_function { Role::Function } else { Role::Witness };
            let index = self.entry(skolem, "", name.strip_prefix("this/").unwrap_or(name), role)?;
            self.fill(index, state, skolem, &sigs)?;
        }
        Ok(())
    }

    fn add_sigs(&mut self, state: usize, instance: Node<'a, 'a>, sigs: &Sigs<'a>) -> Read<()> {
        let mut members: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        for sig in children(instance, "sig") {
            let atoms = atoms(sig)?;
            if is_set(sig, "builtin") && label(sig)? == "String" {
                self.strings.extend(&atoms);
            }
            let mut ancestor = sig;
            for depth in 0.. {
                self.inherited += 1 + atoms.len();
                if depth > MAX_NESTING || self.inherited > MOST_ENTRIES {
                    return Err(fault(sig, "this signature is its own ancestor, or its hierarchy is too large"));
                }
                members.entry(required(ancestor, "ID")?).or_default().extend(&atoms);
                if is_set(ancestor, "builtin") || !ancestor.has_attribute("parentID") {
                    break;
                }
                ancestor = sigs.named_by(ancestor, "parentID")?;
            }
        }
        for sig in children(instance, "sig").filter(|&sig| !is_set(sig, "builtin")) {
            let role = if sig.has_attribute("parentID") { Role::Sig } else { Role::Subset };
            let index = self.entry(sig, "", label(sig)?, role)?;
            let mut seen = FxHashSet::default();
            let distinct = members[required(sig, "ID")?].iter().filter(|&&atom| seen.insert(atom));
            self.relations[index].arity = 1;
            self.relations[index].values[state] = distinct.map(|&atom| vec![atom.to_owned()]).collect();
        }
        Ok(())
    }

    fn entry(&mut self, node: Node<'a, 'a>, owner: &'a str, name: &'a str, role: Role) -> Read<usize> {
        let tag = node.tag_name().name();
        let earlier = self.occurrences.entry((tag, owner, name)).or_default();
        let index = *self.indices.entry((tag, owner, name, *earlier)).or_insert(self.relations.len());
        *earlier += 1;
        if index == self.relations.len() {
            if (index + 1) * self.state_count > MOST_ENTRIES {
                return Err(fault(node, "this instance has too many states and relations"));
            }
            let is_skolem = tag == "skolem";
            // As in an instance that has just been found, only the library's private names are left out.
            let is_private = is_set(node, "private") && (is_skolem || tag == "sig" && name.ends_with("/Ord"));
            self.relations.push(SavedRelation {
                name: format!("{}{name}", if is_skolem { "$" } else { "" }),
                role,
                mutable: is_set(node, "var"),
                is_hidden: is_private || is_set(node, "meta"),
                arity: 0,
                types: Vec::new(),
                values: vec![Vec::new(); self.state_count],
                span: span_of(node),
            });
        }
        Ok(index)
    }

    /// Reads the types and the tuples of a field or a skolem.
    fn fill(&mut self, index: usize, state: usize, node: Node<'a, 'a>, sigs: &Sigs<'a>) -> Read<()> {
        let relation = &mut self.relations[index];
        let least = if matches!(relation.role, Role::Field(_)) { 2 } else { 1 };
        relation.types.clear();
        for part in node.children() {
            let (columns, list) = if part.has_tag_name("types") {
                let names = children(part, "type").map(|column| label(sigs.named_by(column, "ID")?));
                (names.collect::<Read<Vec<_>>>()?, &mut relation.types)
            } else if part.has_tag_name("tuple") {
                (atoms(part)?, &mut relation.values[state])
            } else {
                continue;
            };
            if relation.arity == 0 {
                relation.arity = columns.len().max(least);
            }
            if columns.len() != relation.arity {
                let message =
                    format!("`{}` has {} column(s), and this has {}", relation.name, relation.arity, columns.len());
                return Err(fault(part, message));
            }
            list.push(columns.into_iter().map(str::to_owned).collect());
        }
        if relation.types.is_empty() {
            return Err(fault(node, format!("`{}` has no `<types>`", relation.name)));
        }
        Ok(())
    }

    /// In the order in which they are shown.
    fn into_relations(mut self) -> Vec<SavedRelation> {
        let sigs = self.relations.iter().enumerate().filter(|(_, each)| matches!(each.role, Role::Sig | Role::Subset));
        let places: FxHashMap<String, (usize, bool)> =
            sigs.map(|(index, sig)| (sig.name.clone(), (index, sig.is_hidden))).collect();
        let mut ranks = Vec::new();
        for (index, relation) in self.relations.iter_mut().enumerate() {
            let owner = match &relation.role {
                Role::Sig | Role::Subset => Some(relation.name.clone()),
                Role::Field(owner) => Some(owner.clone()),
                // The functions of `util/ordering` go with its hidden signature.
                _ => relation.name[1..].rsplit_once('/').map(|(module, _)| format!("{module}/Ord")),
            };
            let is_skolem = matches!(relation.role, Role::Witness | Role::Function);
            let place = owner.and_then(|owner| places.get(&owner).copied());
            relation.is_hidden |= place.map_or(!is_skolem, |(_, is_hidden)| is_hidden);
            relation.mutable |= relation.values.iter().any(|value| *value != relation.values[0]);
            ranks.push((place.filter(|_| !is_skolem).map_or(usize::MAX, |place| place.0), index));
        }
        let mut ranked: Vec<_> = ranks.into_iter().zip(self.relations).collect();
        order_by(&mut ranked, |each| each.0);
        ranked.into_iter().map(|each| each.1).collect()
    }
}
