//! Reads the text form. It checks only the syntax: the verifier checks the rest.

use super::OPCODE_NAMES;
use crate::*;
use rustc_hash::FxHashMap;
use std::str::FromStr;

type Result<T> = std::result::Result<T, String>;

const PUNCTUATION: [char; 9] = ['(', ')', '[', ']', '{', '}', ',', ':', '='];

impl FromStr for Module {
    type Err = String;

    fn from_str(text: &str) -> Result<Self> {
        let mut tokens = Tokens::new(text);
        let module = tokens.parse_module();
        module.map_err(|error| format!("line {}: {error}", tokens.get_line_number()))
    }
}

struct Tokens<'a> {
    /// Each with its line number.
    tokens: Vec<(&'a str, usize)>,
    position: usize,
}

impl<'a> Tokens<'a> {
    fn new(text: &'a str) -> Self {
        let mut tokens = Vec::new();
        for (line, number) in text.lines().zip(1..) {
            let code = line.split_once(';').map_or(line, |(code, _)| code);
            for piece in code.split_whitespace().flat_map(|word| word.split_inclusive(PUNCTUATION)) {
                let (word, punctuation) = piece.split_at(piece.trim_end_matches(PUNCTUATION).len());
                tokens.extend([word, punctuation].into_iter().filter(|it| !it.is_empty()).map(|it| (it, number)));
            }
        }
        Self { tokens, position: 0 }
    }

    fn get_line_number(&self) -> usize {
        self.tokens[..self.position].last().map_or(1, |token| token.1)
    }

    fn peek(&self, distance: usize) -> Option<&'a str> {
        self.tokens.get(self.position + distance).map(|token| token.0)
    }

    fn next(&mut self) -> Result<&'a str> {
        let token = self.peek(0).ok_or("unexpected end of text")?;
        self.position += 1;
        Ok(token)
    }

    fn accept(&mut self, token: &str) -> bool {
        let is_next = self.peek(0) == Some(token);
        self.position += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, expected: &str) -> Result<()> {
        let token = self.next()?;
        if token == expected { Ok(()) } else { Err(format!("expected `{expected}`, found `{token}`")) }
    }

    fn parse<T: FromStr>(&mut self) -> Result<T> {
        parse_word(self.next()?)
    }

    /// Parses an id such as `@3`, whose `prefix` is `@`.
    fn parse_id(&mut self, prefix: &str) -> Result<u32> {
        let token = self.next()?;
        parse_word(token.strip_prefix(prefix).ok_or_else(|| format!("expected `{prefix}N`, found `{token}`"))?)
    }

    fn parse_object(&mut self) -> Result<ObjectId> {
        self.parse_id("@").map(ObjectId::from_u32)
    }

    fn parse_bytes(&mut self) -> Result<Vec<u8>> {
        let token = self.next()?;
        let parse_byte = |index| u8::from_str_radix(token.get(index..index + 2)?, 16).ok();
        (1..token.len()).step_by(2).map(parse_byte).collect::<Option<_>>().ok_or(format!("invalid bytes `{token}`"))
    }

    fn parse_location(&mut self) -> Result<Location> {
        let (file, line) = self.next()?.split_once('.').ok_or("expected FILE.LINE")?;
        Ok(Location { file: parse_word(file)?, line: parse_word(line)? })
    }

    fn parse_type(&mut self) -> Result<(Type, Shape)> {
        let token = self.next()?;
        let (ty, shape) = token.split_at(token.find('x').unwrap_or(token.len()));
        Ok((parse_word(ty)?, parse_shape(shape)?))
    }

    /// Objects, formats and functions get their ids in order of appearance.
    fn parse_module(&mut self) -> Result<Module> {
        let mut module = Module::default();
        while let Some(token) = self.peek(0) {
            self.position += 1;
            match token {
                "zero_out_of_bounds" => module.zero_out_of_bounds = true,
                "kernel" => module.kernels.push(self.parse_kernel()?),
                _ => {
                    self.expect("=")?;
                    let id = if token.starts_with('@') {
                        module.objects.push(self.parse_object_definition()?).to_string()
                    } else if token.starts_with("format") {
                        module.formats.push(Format::parse(&self.parse_bytes()?).0).to_string()
                    } else {
                        module.functions.push(FunctionParser::parse_function(self)?).to_string()
                    };
                    if id != token {
                        return Err(format!("expected the definition of `{id}`, found that of `{token}`"));
                    }
                }
            }
        }
        Ok(module)
    }

    fn parse_object_definition(&mut self) -> Result<Object> {
        let storage = match self.next()? {
            "private" => Storage::Private(self.parse()?),
            "local" => Storage::Local(self.parse()?),
            "constant" => Storage::Constant(self.parse_bytes()?),
            "global" => Storage::Global(self.parse_bytes()?),
            "argument" => Storage::Argument,
            other => return Err(format!("unknown storage `{other}`")),
        };
        let name = self.next()?.into();
        self.expect(",")?;
        self.expect("element")?;
        Ok(Object { name, element_size: self.parse()?, storage, location: None })
    }

    fn parse_kernel(&mut self) -> Result<Kernel> {
        let name = self.next()?.into();
        self.expect("=")?;
        let function = FunctionId::from_u32(self.parse_id("f")?);
        let mut parameters = Vec::new();
        self.expect("(")?;
        while !self.accept(")") {
            parameters.push(self.parse_parameter()?);
            self.accept(",");
        }
        Ok(Kernel {
            name,
            function,
            parameters,
            required_local_size: None,
            required_sub_group_size: None,
            attributes: String::new(),
            local_size: 0,
        })
    }

    fn parse_parameter(&mut self) -> Result<Parameter> {
        let name = self.next()?.into();
        self.expect(":")?;
        let kind = match self.next()? {
            "value" => {
                let (ty, count): (Type, u32) = (self.parse()?, self.parse()?);
                ParameterKind::Value { ty, count, size: (ty.bytes() * count.next_power_of_two()).into() }
            }
            "struct" => ParameterKind::Struct { object: self.parse_object()?, size: self.parse()? },
            "image" => {
                ParameterKind::Image { object: self.parse_object()?, kind: self.parse()?, access: self.parse()? }
            }
            "sampler" => ParameterKind::Sampler,
            space => ParameterKind::Pointer { space: parse_word(space)?, object: self.parse_object()? },
        };
        Ok(Parameter { name, kind, ..Parameter::default() })
    }
}

fn parse_word<T: FromStr>(word: &str) -> Result<T> {
    word.parse().map_err(|_| format!("unexpected `{word}`"))
}

/// Parses an empty string, `x8` or `x8+1`.
fn parse_shape(text: &str) -> Result<Shape> {
    let Some(text) = text.strip_prefix('x') else { return Ok(Shape::Scalar) };
    let (length, stride) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
    Ok(Shape::new(parse_word(length)?, (!stride.is_empty()).then(|| parse_word(stride)).transpose()?))
}

type Declaration<'a> = (&'a str, (Type, Shape));

struct FunctionParser<'a, 't> {
    tokens: &'t mut Tokens<'a>,
    function: Function,
    values: FxHashMap<&'a str, Value>,
    leaves: FxHashMap<(Type, Op, Shape), Value>,
    labels: FxHashMap<&'a str, Label>,
}

impl<'a, 't> FunctionParser<'a, 't> {
    fn parse_function(tokens: &'t mut Tokens<'a>) -> Result<Function> {
        let is_entry = tokens.accept("entry") || tokens.expect("function").map(|()| false)?;
        let function = Function::new(tokens.next()?, is_entry);
        let (values, leaves, labels) = Default::default();
        let mut parser = Self { tokens, function, values, leaves, labels };
        parser.function.params = parser.parse_parameters()?;
        parser.function.exit = parser.parse_exit()?;
        parser.function.body = parser.parse_block()?;
        Ok(parser.function)
    }

    /// Parses `(a, b, ...)`.
    fn parse_list<T, L: FromIterator<T>>(&mut self, parse_item: impl Fn(&mut Self) -> Result<T>) -> Result<L> {
        let mut items = Vec::new();
        self.tokens.expect("(")?;
        while !self.tokens.accept(")") {
            items.push(parse_item(self)?);
            self.tokens.accept(",");
        }
        Ok(items.into_iter().collect())
    }

    fn parse_declaration(&mut self) -> Result<Declaration<'a>> {
        let name = self.tokens.next()?;
        self.tokens.expect(":")?;
        Ok((name, self.tokens.parse_type()?))
    }

    fn define(&mut self, (name, (ty, shape)): Declaration<'a>, op: Op) -> Value {
        let value = self.function.add_value(ty, op, shape);
        self.values.insert(name, value);
        value
    }

    fn parse_parameters(&mut self) -> Result<Values> {
        self.parse_list(|parser| parser.parse_declaration().map(|declaration| parser.define(declaration, Op::Bound)))
    }

    fn parse_label(&mut self) -> Result<Label> {
        let (name, parameters) = (self.tokens.next()?, self.parse_parameters()?);
        let label = self.function.labels.push(parameters);
        self.labels.insert(name, label);
        Ok(label)
    }

    fn parse_exit(&mut self) -> Result<Label> {
        self.tokens.expect("->")?;
        self.parse_label()
    }

    fn parse_block(&mut self) -> Result<Block> {
        let mut block = Block::default();
        self.tokens.expect("{")?;
        while !self.tokens.accept("}") {
            if self.tokens.accept("jump") {
                let name = self.tokens.next()?;
                let target = *self.labels.get(name).ok_or_else(|| format!("undefined label `{name}`"))?;
                block.end = Some(Jump { target, args: self.parse_operands()? });
            } else if self.tokens.peek(0).is_some_and(|token| token.starts_with("var")) {
                let (_, (ty, shape)) = self.parse_declaration()?;
                self.function.variables.push((ty, shape.length()));
            } else {
                block.stmts.push(self.parse_statement()?);
            }
        }
        Ok(block)
    }

    fn parse_statement(&mut self) -> Result<Stmt> {
        let mut declarations = Vec::new();
        while self.tokens.peek(1) == Some(":") {
            declarations.push(self.parse_declaration()?);
            if !self.tokens.accept(",") {
                self.tokens.expect("=")?;
            }
        }
        let mnemonic = self.tokens.next()?;
        if let [declaration] = declarations[..]
            && let Some(op) = self.parse_operation(mnemonic)?
        {
            return Ok(Stmt::Let(self.define(declaration, op)));
        }
        let results: Values = declarations.into_iter().map(|it| self.define(it, Op::Bound)).collect();
        Ok(match mnemonic {
            "load" => Stmt::Load { results, at: self.parse_access()? },
            "store" => Stmt::Store { values: self.parse_operands()?, at: self.parse_access()? },
            "atomic" => Stmt::Atomic {
                result: *results.first().ok_or("`atomic` has no result")?,
                op: self.tokens.parse()?,
                values: self.parse_operands()?,
                at: self.parse_access()?,
            },
            "call" => Stmt::Call {
                results,
                function: FunctionId::from_u32(self.tokens.parse_id("f")?),
                args: self.parse_operands()?,
                location: self.tokens.accept("at").then(|| self.tokens.parse_location()).transpose()?,
            },
            "print" | "probe" => Stmt::HostCall {
                results,
                function: self.parse_host_function(mnemonic)?,
                args: self.parse_operands()?,
                location: None,
            },
            "sub_group" => Stmt::SubGroup { results, op: self.parse_sub_group_op()?, args: self.parse_operands()? },
            "barrier" => Stmt::Barrier,
            "fence" => Stmt::Fence,
            "if" => Stmt::If {
                condition: self.parse_operand()?,
                exit: self.parse_exit()?,
                then: self.parse_block()?,
                otherwise: self.tokens.expect("else").and_then(|()| self.parse_block())?,
            },
            "loop" => Stmt::Loop {
                head: self.parse_label()?,
                args: self.tokens.expect("from").and_then(|()| self.parse_operands())?,
                exit: self.parse_exit()?,
                body: self.parse_block()?,
            },
            "scope" => Stmt::Scope { exit: self.parse_exit()?, body: self.parse_block()? },
            "work_items" => Stmt::WorkItems {
                ends: self.parse_operand_array()?,
                exit: self.parse_exit()?,
                body: self.parse_block()?,
            },
            _ => Stmt::Instruction(Instruction {
                results,
                opcode: self.parse_opcode(mnemonic)?,
                operands: self.parse_operands()?,
                mask: self.tokens.accept("mask").then(|| self.parse_operand()).transpose()?,
            }),
        })
    }

    fn parse_host_function(&mut self, mnemonic: &str) -> Result<HostFunction> {
        if mnemonic.ends_with("print") {
            Ok(HostFunction::Print(FormatId::from_u32(self.tokens.parse_id("format")?)))
        } else {
            self.tokens.parse().map(HostFunction::Probe)
        }
    }

    fn parse_libcall(&mut self) -> Result<Libcall> {
        let name = self.tokens.next()?;
        Libcall::from_name(name).ok_or_else(|| format!("unknown libcall `{name}`"))
    }

    fn parse_sub_group_op(&mut self) -> Result<SubGroupOp> {
        Ok(match self.tokens.next()? {
            "barrier" => SubGroupOp::Barrier,
            "ballot" => SubGroupOp::Ballot,
            "shuffle" => SubGroupOp::Shuffle,
            "reduce" => SubGroupOp::Reduce(self.tokens.parse()?),
            "inclusive_scan" => SubGroupOp::InclusiveScan(self.tokens.parse()?),
            "exclusive_scan" => SubGroupOp::ExclusiveScan(self.tokens.parse()?),
            other => return Err(format!("unknown sub-group operation `{other}`")),
        })
    }

    fn parse_opcode(&mut self, mnemonic: &str) -> Result<Opcode> {
        Ok(match mnemonic {
            "get" => Opcode::Get(Variable::from_u32(self.tokens.parse_id("var")?)),
            "set" => Opcode::Set(Variable::from_u32(self.tokens.parse_id("var")?)),
            "atomic_update" => Opcode::AtomicUpdate(self.tokens.parse()?),
            "check_bounds" => Opcode::CheckBounds(self.tokens.parse()?),
            "masked_libcall" => Opcode::MaskedLibcall(self.parse_libcall()?),
            "masked_sub_group" => Opcode::SubGroup(self.parse_sub_group_op()?),
            "masked_print" | "masked_probe" => Opcode::MaskedHostCall(self.parse_host_function(mnemonic)?),
            _ => OPCODE_NAMES.iter().find(|it| it.1 == mnemonic).ok_or(format!("unknown statement `{mnemonic}`"))?.0,
        })
    }

    /// Returns `None` if `mnemonic` is not that of a pure operation.
    fn parse_operation(&mut self, mnemonic: &str) -> Result<Option<Op>> {
        // The operands replace this placeholder below.
        let x = Value::from_u32(0);
        let op = match mnemonic {
            _ if let Ok(op) = mnemonic.parse() => Op::Unary(op, x),
            _ if let Ok(op) = mnemonic.parse() => Op::Binary(op, x, x),
            _ if let Ok(op) = mnemonic.parse() => Op::Compare(op, x, x),
            _ if let Ok(op) = mnemonic.parse() => Op::Cast(op, x),
            _ if let Ok(op) = mnemonic.parse() => Op::CrossLane(op, x),
            "select" => Op::Select(x, x, x),
            "fma" => Op::Fma(x, x, x),
            "muladd" => Op::MulAdd(x, x, x),
            "extract" => Op::Extract(x, x),
            "displace" => Op::Displace(x, x),
            "insert" => Op::Insert(x, x, self.tokens.parse()?),
            "assume" => Op::Assume(x, self.tokens.parse()?, self.tokens.parse()?),
            "libcall" => Op::Libcall(self.parse_libcall()?, x, x),
            "shuffle" => {
                let indices = self.parse_list(|parser| parser.tokens.parse())?;
                Op::Shuffle(x, x, self.function.shuffles.push(indices))
            }
            _ => return Ok(None),
        };
        let mut operands = Vec::new();
        for index in 0..op.operands().len() {
            if index > 0 {
                self.tokens.expect(",")?;
            }
            operands.push(self.parse_operand()?);
        }
        Ok(Some(op.map_operands(|_| operands.remove(0))))
    }

    fn parse_operands(&mut self) -> Result<Values> {
        self.parse_list(Self::parse_operand)
    }

    fn parse_operand_array<const N: usize>(&mut self) -> Result<[Value; N]> {
        self.parse_operands()?[..].try_into().map_err(|_| format!("expected {N} operands"))
    }

    fn parse_operand(&mut self) -> Result<Value> {
        let token = self.tokens.next()?;
        if let Some(&value) = self.values.get(token) {
            return Ok(value);
        }
        let suffix = if self.tokens.accept(":") { self.tokens.next()? } else { "" };
        let environment = |environment: Environment| (environment.ty(), Op::Environment(environment));
        let (ty, op) = match token.split_once('.').unwrap_or((token, "")) {
            _ if let Ok(ty) = suffix.parse() => (ty, Op::Const(parse_constant(token, ty)?)),
            _ if let Ok(truth) = token.parse::<bool>() => (Type::Bool, Op::Const(truth.into())),
            _ if let Some(id) = token.strip_prefix('@') => {
                (Type::I64, Op::Address(ObjectId::from_u32(parse_word(id)?)))
            }
            (name, dimension) if let Ok(query) = name.parse() => (Type::I64, Op::Query(query, parse_word(dimension)?)),
            ("frame", index) => environment(Environment::FrameWord(parse_word(index)?)),
            ("first_group", dimension) => environment(Environment::FirstGroup(parse_word(dimension)?)),
            ("end_group", "") => environment(Environment::EndGroup),
            ("private_offset", "") => environment(Environment::PrivateOffset),
            ("scratch", "") => environment(Environment::Scratch),
            ("constant", id) => environment(Environment::ConstantAddress(ObjectId::from_u32(parse_word(id)?))),
            ("variable", id) => environment(Environment::VariableAddress(Variable::from_u32(parse_word(id)?))),
            _ => return Err(format!("undefined value `{token}`")),
        };
        let shape = parse_shape(suffix)?;
        Ok(*self.leaves.entry((ty, op, shape)).or_insert_with(|| self.function.add_value(ty, op, shape)))
    }

    fn parse_access(&mut self) -> Result<Access> {
        self.tokens.expect("[")?;
        let pointer = self.parse_operand()?;
        self.tokens.expect("+")?;
        let mut access = Access::new(pointer, self.parse_operand()?, false, None);
        self.tokens.expect("]")?;
        let has_attributes = self.tokens.accept("{");
        while has_attributes && !self.tokens.accept("}") {
            match self.tokens.next()? {
                "," => {}
                "mask" => access.vector.mask = Some(self.parse_operand()?),
                "scale" => access.vector.scale = self.tokens.parse()?,
                "bias" => access.vector.bias = self.tokens.parse()?,
                "unsigned" => access.vector.is_unsigned = true,
                "resolved" => access.vector.resolved = Some(self.parse_operand_array()?),
                "group" => access.vector.group = Some(self.tokens.parse()?),
                "strategy" => access.vector.strategy = self.tokens.parse()?,
                "in_bounds" => access.vector.in_bounds = self.tokens.parse()?,
                "streaming" => access.vector.is_streaming = true,
                "privatized" => access.vector.is_privatized = true,
                "table_size" => access.vector.table_size = self.tokens.parse()?,
                "row" => access.row = self.tokens.parse()?,
                "copy" => access.is_copy = true,
                "volatile" => access.volatile = true,
                "at" => access.location = Some(self.tokens.parse_location()?),
                other => return Err(format!("unknown attribute `{other}`")),
            }
        }
        Ok(access)
    }
}

fn parse_constant(token: &str, ty: Type) -> Result<u64> {
    match (token.strip_prefix('#'), ty) {
        (Some(digits), _) => u64::from_str_radix(digits, 16).map_err(|error| format!("`{token}`: {error}")),
        (None, Type::F32) => parse_word(token).map(|number: f32| number.to_bits().into()),
        (None, Type::F64) => parse_word(token).map(f64::to_bits),
        (None, _) => parse_word(token).map(|number: i64| ty.truncate(number as u64)),
    }
}
