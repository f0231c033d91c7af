//! From text to a tree.

/// Far beyond any loss, and short enough that no nesting overflows the stack.
const MOST_CHARACTERS: usize = 1000;
const MOST_NESTING: usize = 30;

#[derive(Clone, Debug)]
pub enum Expression {
    Number(f64),
    Name(Word),
    Call(Word, Vec<Expression>),
    Negative(Box<Expression>),
    Binary(Operator, Box<[Expression; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

/// A name in lower case, and the byte that it starts at.
#[derive(Clone, Debug)]
pub struct Word {
    pub text: String,
    pub start: usize,
}

/// What is wrong, and the byte at which it is.
pub struct Mistake {
    pub start: usize,
    pub message: String,
}

impl Mistake {
    pub fn at(word: &Word, message: String) -> Self {
        Self { start: word.start, message }
    }

    /// The message, with its column in `formula`.
    pub fn describe(&self, formula: &str) -> String {
        format!("column {}: {}", formula[..self.start].chars().count() + 1, self.message)
    }
}

fn binary(operator: Operator, left: Expression, right: Expression) -> Expression {
    Expression::Binary(operator, Box::new([left, right]))
}

peg::parser! {
    grammar formula() for str {
        pub rule whole() -> Expression = _ sum:sum() _ { sum }

        rule sum() -> Expression = precedence! {
            a:(@) _ "+" _ b:@ { binary(Operator::Add, a, b) }
            a:(@) _ minus() _ b:@ { binary(Operator::Subtract, a, b) }
            --
            a:(@) _ ("*" / quiet!{['·' | '×']}) _ b:@ { binary(Operator::Multiply, a, b) }
            a:(@) _ "/" _ b:@ { binary(Operator::Divide, a, b) }
            --
            a:signed() { a }
        }

        // A power binds tighter than a sign on its left, and takes one on its right.
        rule signed() -> Expression
            = minus() _ a:signed() { Expression::Negative(a.into()) }
            / quiet!{"+"} _ a:signed() { a }
            / base:atom() exponent:(_ ("^" / quiet!{"**"}) _ it:signed() { it })? {
                exponent.into_iter().fold(base, |base, exponent| binary(Operator::Power, base, exponent))
            }

        rule atom() -> Expression
            = number()
            / name:word() arguments:(_ quiet!{"("} _ all:sum() ** (_ "," _) _ ")" { all })? {
                match arguments {
                    Some(arguments) => Expression::Call(name, arguments),
                    None => Expression::Name(name),
                }
            }
            / "(" _ inner:sum() _ ")" { inner }

        rule number() -> Expression
            = text:$(quiet!{(digits() ("." digits()?)? / "." digits()) (['e' | 'E'] ['+' | '-']? digits())?}) {?
                text.parse().map(Expression::Number).or(Err("a number"))
            }
            / expected!("a number")

        rule word() -> Word
            = start:position!() text:$(quiet!{[c if c.is_alphabetic() || c == '_'] [c if c.is_alphanumeric() || c == '_']*}) {
                Word { text: text.to_lowercase(), start }
            }
            / expected!("a name")

        rule digits() = ['0'..='9']+
        // Formulas are pasted from papers.
        rule minus() = "-" / quiet!{"−"}
        rule _ = quiet!{[c if c.is_whitespace()]*}
    }
}

pub fn parse(text: &str) -> Result<Expression, Mistake> {
    let mut depth = 0;
    for (count, (start, character)) in text.char_indices().enumerate() {
        depth = (depth + usize::from(character == '(')).saturating_sub(usize::from(character == ')'));
        if count == MOST_CHARACTERS || depth > MOST_NESTING {
            let message =
                format!("a formula has at most {MOST_CHARACTERS} characters and {MOST_NESTING} levels of brackets");
            return Err(Mistake { start, message });
        }
    }
    formula::whole(text).map_err(|error| {
        let start = error.location.offset;
        let found = text[start..].chars().next().map_or("the end".into(), |next| format!("`{next}`"));
        let expected: Vec<String> =
            error.expected.tokens().map(|token| token.replace('"', "`").replace("EOF", "the end")).collect();
        Mistake { start, message: format!("found {found}, where one of these can stand: {}", expected.join(", ")) }
    })
}
