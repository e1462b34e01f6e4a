//! Types as Go's runtime writes them.

use super::{Field, Method, Signature, Term, Type, TypeId, Types};
use crate::syntax::ast::Direction;

impl Types {
    pub fn show(&self, ty: TypeId) -> String {
        match self.written(ty) {
            Type::Nil => "nil".to_owned(),
            Type::Basic(name, _) | Type::Complex(name, _) => (*name).to_owned(),
            Type::Named(name, _) | Type::Parameter(name, _) => name.clone(),
            Type::Pointer(target) => format!("*{}", self.show(*target)),
            Type::Slice(element) => format!("[]{}", self.show(*element)),
            Type::Array(length, element) => format!("[{length}]{}", self.show(*element)),
            Type::Map(key, value) => format!("map[{}]{}", self.show(*key), self.show(*value)),
            Type::Channel(Direction::Both, element) => format!("chan {}", self.show(*element)),
            Type::Channel(Direction::Send, element) => format!("chan<- {}", self.show(*element)),
            Type::Channel(Direction::Receive, element) => format!("<-chan {}", self.show(*element)),
            Type::Function(signature) => self.show_signature(signature),
            Type::Struct(fields) => braced("struct", fields.iter().map(|field| self.show_field(field)).collect()),
            Type::Interface { methods, embedded } => {
                let methods = methods.iter().map(|method| self.show_method(method));
                braced("interface", methods.chain(embedded.iter().map(|element| self.show(*element))).collect())
            }
            Type::Union(terms) => terms.iter().map(|term| self.show_term(*term)).collect::<Vec<_>>().join(" | "),
            Type::Tuple(parts) => format!("({})", self.show_all(parts, ", ")),
            Type::Opaque(_) => "?".to_owned(),
        }
    }

    pub(super) fn show_all(&self, types: &[TypeId], separator: &str) -> String {
        types.iter().map(|ty| self.show(*ty)).collect::<Vec<_>>().join(separator)
    }

    fn show_signature(&self, Signature { parameters, results, is_variadic }: &Signature) -> String {
        let mut parameters: Vec<String> = parameters.iter().map(|ty| self.show(*ty)).collect();
        if let Some(last) = parameters.last_mut().filter(|_| *is_variadic) {
            *last = last.replacen("[]", "...", 1);
        }
        let parameters = parameters.join(", ");
        match results[..] {
            [] => format!("func({parameters})"),
            [only] => format!("func({parameters}) {}", self.show(only)),
            _ => format!("func({parameters}) ({})", self.show_all(results, ", ")),
        }
    }

    fn show_field(&self, field: &Field) -> String {
        let mut shown = self.show(field.ty);
        if !field.is_embedded {
            shown = format!("{} {shown}", field.name.text);
        }
        if !field.tag.is_empty() {
            shown = format!("{shown} {:?}", String::from_utf8_lossy(&field.tag));
        }
        shown
    }

    fn show_method(&self, method: &Method) -> String {
        self.show(method.signature).replacen("func", &method.name.text, 1)
    }

    fn show_term(&self, term: Term) -> String {
        format!("{}{}", if term.is_underlying { "~" } else { "" }, self.show(term.ty))
    }
}

fn braced(keyword: &str, items: Vec<String>) -> String {
    if items.is_empty() { format!("{keyword} {{}}") } else { format!("{keyword} {{ {} }}", items.join("; ")) }
}
