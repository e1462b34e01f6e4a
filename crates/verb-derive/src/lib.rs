//! The derives that `smallscope-verb` exports, and documents.

use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::{Attribute, Data, DeriveInput, Error, Expr, ExprLit, Field, Lit, Meta, Result, Token, parse_macro_input};

/// The keys of `#[option]` after which a field has no flag, so that its type needs no way to be typed.
const WITHOUT_FLAG: [&str; 3] = ["operand", "link_only", "incidental"];

#[proc_macro_derive(Options, attributes(option))]
pub fn derive_options(input: TokenStream) -> TokenStream {
    options(&parse_macro_input!(input)).unwrap_or_else(Error::into_compile_error).into()
}

#[proc_macro_derive(Choice)]
pub fn derive_choice(input: TokenStream) -> TokenStream {
    choice(&parse_macro_input!(input)).unwrap_or_else(Error::into_compile_error).into()
}

fn options(input: &DeriveInput) -> Result<Tokens> {
    let Data::Struct(data) = &input.data else { return Err(Error::new_spanned(input, "options are a struct")) };
    let name = &input.ident;
    let (fields, defaults): (Vec<_>, Vec<_>) = data.fields.iter().map(option).collect::<Result<_>>()?;
    Ok(quote! {
        impl Default for #name {
            fn default() -> Self {
                Self { #(#defaults),* }
            }
        }

        impl smallscope_verb::OptionValue for #name {
            const SHAPE: smallscope_verb::Shape = smallscope_verb::Shape::Group(&[#(#fields),*]);
        }
    })
}

/// The field's description and its initialiser. Each key but `default` is a method of `smallscope_verb::Field`.
fn option(field: &Field) -> Result<(Tokens, Tokens)> {
    let Field { ident, ty, attrs, .. } = field;
    let mut default = quote!(Default::default());
    let mut shape = quote!(<#ty as smallscope_verb::OptionValue>::SHAPE);
    let mut settings = Vec::new();
    for attribute in attrs.iter().filter(|attribute| attribute.path().is_ident("option")) {
        attribute.parse_nested_meta(|meta| {
            let key = meta.path.require_ident()?;
            let value: Option<Expr> = if meta.input.peek(Token![=]) { Some(meta.value()?.parse()?) } else { None };
            if WITHOUT_FLAG.iter().any(|name| key == name) {
                shape = quote!(smallscope_verb::Shape::Opaque);
            }
            if key == "default" {
                default = quote!(#value);
            } else {
                settings.push(quote!(.#key(#value)));
            }
            Ok(())
        })?;
    }
    let help = documentation(attrs);
    let description = quote!(smallscope_verb::Field::new(stringify!(#ident), #help, #shape) #(#settings)*);
    Ok((description, quote!(#ident: #default)))
}

fn choice(input: &DeriveInput) -> Result<Tokens> {
    let Data::Enum(data) = &input.data else { return Err(Error::new_spanned(input, "a choice is an enum")) };
    let name = &input.ident;
    let variants = data.variants.iter().map(|variant| &variant.ident);
    let helps = data.variants.iter().map(|variant| documentation(&variant.attrs));
    Ok(quote! {
        impl smallscope_verb::OptionValue for #name {
            const SHAPE: smallscope_verb::Shape =
                smallscope_verb::Shape::Choice(|| vec![#((smallscope_verb::name_of(&Self::#variants), #helps)),*]);
        }
    })
}

/// The doc comment on one line, without its last full stop.
fn documentation(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
            _ => None,
        },
        _ => None,
    });
    lines.collect::<Vec<_>>().join(" ").trim_end_matches('.').to_owned()
}
