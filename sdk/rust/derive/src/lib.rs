//! `#[derive(Data)]`, which the crate `tenon` documents. It reads its tokens itself, so a module needs no registry.

use proc_macro::{Delimiter, TokenStream, TokenTree};

/// A field or a variant.
#[derive(Default)]
struct Member {
    name: String,
    /// As a literal.
    key: String,
    doc: Vec<String>,
    /// Calls on its `tenon::Field`.
    rules: String,
    has_default: bool,
    /// A field's type, or what follows a variant's name.
    rest: String,
}

#[proc_macro_derive(Data, attributes(tenon))]
pub fn derive_data(item: TokenStream) -> TokenStream {
    let code = implement(item).unwrap_or_else(|fault| format!("compile_error!({fault:?});"));
    code.parse().expect("what is made of tokens parses")
}

fn implement(item: TokenStream) -> Result<String, &'static str> {
    let mut tokens = item.into_iter().skip_while(|it| !is(it, "struct") && !is(it, "enum"));
    let is_enum = tokens.next().map_or(false, |it| is(&it, "enum"));
    let (name, body) = match (tokens.next(), tokens.next()) {
        (Some(name), Some(TokenTree::Group(body))) if body.delimiter() == Delimiter::Brace => (name, body.stream()),
        _ => return Err("Data is derived for a struct with named fields or an enum, without generics."),
    };
    let members: Vec<_> = parts_of(body).iter().map(|it| read_member(it)).collect();
    let functions = if is_enum { of_enum(&members)? } else { of_struct(&members) };
    Ok(format!("impl ::tenon::Data for {name} {{ {functions} }}"))
}

fn is(token: &TokenTree, word: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == word
}

fn text_of(tokens: &[TokenTree]) -> String {
    tokens.iter().cloned().collect::<TokenStream>().to_string()
}

/// What stands between its commas, but for those within < and >.
fn parts_of(list: TokenStream) -> Vec<Vec<TokenTree>> {
    let mut parts = vec![Vec::new()];
    let mut depth = 0;
    for token in list {
        depth += i32::from(is(&token, "<")) - i32::from(is(&token, ">"));
        match parts.last_mut() {
            Some(part) if depth > 0 || !is(&token, ",") => part.push(token),
            _ => parts.push(Vec::new()),
        }
    }
    parts.retain(|it| !it.is_empty());
    parts
}

fn read_member(mut tokens: &[TokenTree]) -> Member {
    let mut member = Member::default();
    loop {
        tokens = match tokens {
            [hash, TokenTree::Group(attribute), rest @ ..] if is(hash, "#") => {
                read_attribute(&attribute.stream().into_iter().collect::<Vec<_>>(), &mut member);
                rest
            }
            [word, TokenTree::Group(_), rest @ ..] | [word, rest @ ..] if is(word, "pub") => rest,
            _ => break,
        };
    }
    member.name = tokens[0].to_string();
    member.rest = text_of(&tokens[1..]);
    member
}

fn read_attribute(tokens: &[TokenTree], member: &mut Member) {
    let rules = match tokens {
        [word, _, text] if is(word, "doc") => return member.doc.push(text.to_string()),
        [word, TokenTree::Group(rules)] if is(word, "tenon") => parts_of(rules.stream()),
        _ => return,
    };
    for rule in rules {
        let (name, value) = (rule[0].to_string(), text_of(rule.get(2..).unwrap_or_default()));
        match name.as_str() {
            "rename" => member.key = value,
            "default" => member.has_default = true,
            _ => member.rules += &format!(".{name}({value})"),
        }
    }
}

fn key_of(member: &Member, usual: &str) -> String {
    match member.key.as_str() {
        "" => format!("{usual:?}"),
        given => given.to_string(),
    }
}

fn of_struct(members: &[Member]) -> String {
    let (mut fields, mut writes, mut reads) = (String::new(), String::new(), String::new());
    for member in members {
        let Member { name, rules, has_default, .. } = member;
        let (key, doc) = (key_of(member, name.trim_start_matches("r#")), member.doc.join(","));
        let kind = member.rest.trim_start_matches(':');
        let usual = if *has_default { "Some(Default::default)" } else { "None" };
        fields += &format!("::tenon::Field::of::<{kind}>({key}, &[{doc}], {has_default}){rules},");
        writes += &format!("({key}, ::tenon::Data::to_json(&self.{name})),");
        reads += &format!("{name}: ::tenon::derived::read(json, {key}, {usual})?,");
    }
    format!(
        "fn schema() -> ::tenon::Json {{ ::tenon::derived::schema::<Self>() }}
         fn fields() -> Vec<::tenon::Field> {{ vec![{fields}] }}
         fn to_json(&self) -> ::tenon::Json {{ ::tenon::derived::write([{writes}]) }}
         fn from_json(json: &::tenon::Json) -> ::tenon::Result<Self> {{ let _ = json; Ok(Self {{ {reads} }}) }}"
    )
}

fn of_enum(members: &[Member]) -> Result<String, &'static str> {
    let (mut names, mut writes, mut reads) = (String::new(), String::new(), String::new());
    for member in members {
        if member.rest.starts_with(['(', '{']) {
            return Err("An enum that derives Data has variants without fields.");
        }
        let key = key_of(member, &snake_case(&member.name));
        names += &format!("{key},");
        writes += &format!("Self::{} => {key},", member.name);
        reads += &format!("Some({key}) => Ok(Self::{}),", member.name);
    }
    Ok(format!(
        "fn schema() -> ::tenon::Json {{ ::tenon::derived::choice(&[{names}]) }}
         fn to_json(&self) -> ::tenon::Json {{ ::tenon::Json::from(match self {{ {writes} }}) }}
         fn from_json(json: &::tenon::Json) -> ::tenon::Result<Self> {{
             match json.as_str() {{ {reads} _ => Err(::tenon::derived::mismatch(\"one of its choices\")) }}
         }}"
    ))
}

fn snake_case(name: &str) -> String {
    let mut words = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !words.is_empty() {
            words.push('_');
        }
        words.extend(letter.to_lowercase());
    }
    words
}
