// A recursive parser of arithmetic, on text that may be wrong.
// words: 1
use more_crates::nom::branch::alt;
use more_crates::nom::character::complete::{char, one_of};
use more_crates::nom::multi::many0;
use more_crates::nom::number::complete::double;
use more_crates::nom::sequence::delimited;
use more_crates::nom::{IResult, Parser};
use more_crates::{Input, digest};

more_crates::kernel!(run);

fn expression(text: &str) -> IResult<&str, f64> {
    let term = || alt((double, delimited(char('('), expression, char(')'))));
    let apply = |left: f64, (operator, right): (char, f64)| if operator == '+' { left + right } else { left * right };
    (term(), many0((one_of("+*"), term()))).map(|(first, rest)| rest.into_iter().fold(first, apply)).parse(text)
}

fn run(input: &mut Input) -> [u64; 1] {
    let text = format!("({}.5*(2e-1+{})){}", input.below(99), input.text("1234(", 3), input.text("+*12", 6));
    [digest(expression(&text).map(|(rest, value)| (rest, value.to_bits())).map_err(|error| error.to_string()))]
}
