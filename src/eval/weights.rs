//! Files of weights, in the safetensors format that docs/engine.md describes.

use std::sync::OnceLock;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use super::migration::{LATER_PARTS, migrated};
use super::network::Network;
use super::parts::{Part, Parts};
use crate::game::Rule;
use crate::runtime::{InvalidInput, excerpt, scramble};

static BUILT_IN: &[u8] = include_bytes!("weights.safetensors");

/// The networks of one file.
pub struct Weights(Vec<Network>);

impl Weights {
    pub fn read(bytes: &[u8]) -> Result<Self, InvalidInput> {
        let file = opened(bytes)?;
        let network = |rule| Ok(Network::new(&parts_in(&file, rule)?));
        rules_in(&file)?.into_iter().map(network).collect::<Result<_, _>>().map(Self)
    }

    /// The network of `weights`, if they are given. Here and in the searches, `None` stands for the
    /// built-in one.
    pub fn network(weights: Option<&Self>, rule: Rule) -> Result<Option<&Network>, InvalidInput> {
        let Some(Self(networks)) = weights else { return Ok(None) };
        let found = networks.iter().find(|network| network.rule == rule);
        found.map(Some).ok_or_else(|| lacking(rule, networks.iter().map(|network| network.rule)))
    }

    /// A hash of the built-in weights for `rule`, which must have shapes.
    pub fn built_in_digest(rule: Rule) -> u64 {
        let file = opened(BUILT_IN).expect("the built-in weights fit");
        let data = |part| file.tensor(&name(rule, part)).map(|one| one.data());
        let words = Part::ALL.into_iter().flat_map(data).flat_map(|data| data.as_chunks().0);
        words.fold(0, |digest, &word| scramble(digest ^ u64::from(u32::from_le_bytes(word))))
    }
}

impl Network {
    /// The rule must have shapes.
    pub fn built_in(rule: Rule) -> &'static Self {
        static ALL: [OnceLock<Network>; Rule::ALL.len()] = [const { OnceLock::new() }; _];
        ALL[rule as usize]
            .get_or_init(|| Self::new(&Parts::read(None, rule).expect("the built-in weights fit")))
    }

    pub fn or_built_in(network: Option<&Self>, rule: Rule) -> &Self {
        network.unwrap_or_else(|| Self::built_in(rule))
    }
}

impl Parts {
    /// Those of a file, or else the built-in ones.
    pub fn read(bytes: Option<&[u8]>, rule: Rule) -> Result<Self, InvalidInput> {
        let file = opened(bytes.unwrap_or(BUILT_IN))?;
        match rules_in(&file)? {
            rules if rules.contains(&rule) => parts_in(&file, rule),
            rules => Err(lacking(rule, rules.into_iter())),
        }
    }

    pub fn to_file(&self) -> Vec<u8> {
        let data = Part::ALL.map(|part| match dtype(part) {
            Dtype::F32 => self[part].iter().flat_map(|number| number.to_le_bytes()).collect(),
            _ => self[part].iter().map(|&number| number as i16 as u8).collect::<Vec<u8>>(),
        });
        let tensors = Part::ALL.into_iter().zip(&data).map(|(part, data)| {
            let tensor = TensorView::new(dtype(part), part.shape(self.rule), data);
            (name(self.rule, part), tensor.expect("a part has its shape"))
        });
        safetensors::serialize(tensors, None).expect("the header is small")
    }
}

fn name(rule: Rule, part: Part) -> String {
    format!("{}.{}", rule.name(), part.name())
}

const fn dtype(part: Part) -> Dtype {
    match part {
        Part::Lines | Part::Knights | Part::Thresholds => Dtype::I8,
        Part::WindowThresholds => Dtype::U8,
        _ => Dtype::F32,
    }
}

fn opened(bytes: &[u8]) -> Result<SafeTensors<'_>, InvalidInput> {
    SafeTensors::deserialize(bytes)
        .map_err(|error| InvalidInput(format!("this is no safetensors file: {error}")))
}

fn lacking(rule: Rule, rules: impl Iterator<Item = Rule>) -> InvalidInput {
    let rules = rules.map(Rule::name).collect::<Vec<_>>().join(", ");
    InvalidInput(format!("these weights are for {rules}, not for {}", rule.name()))
}

fn rules_in(file: &SafeTensors<'_>) -> Result<Vec<Rule>, InvalidInput> {
    let (mut unknown, mut rules) = (file.names(), Vec::new());
    for rule in Rule::ALL.into_iter().filter(|rule| rule.has_shapes()) {
        let (own, count) = (Part::ALL.map(|part| name(rule, part)), unknown.len());
        unknown.retain(|name| own.iter().all(|own| own != name));
        rules.extend((unknown.len() < count).then_some(rule));
    }
    match unknown.into_iter().min() {
        Some(name) => {
            Err(InvalidInput(format!("the tensor {:?} is no part of the network", excerpt(name))))
        }
        None if rules.is_empty() => Err(InvalidInput("the file has no tensors".into())),
        None => Ok(rules),
    }
}

fn parts_in(file: &SafeTensors<'_>, rule: Rule) -> Result<Parts, InvalidInput> {
    let read = |part: Part, shape: &[usize]| {
        let tensor = file.tensor(&name(rule, part)).map_err(|_| part.fault(rule, "is missing"))?;
        if (tensor.dtype(), tensor.shape()) != (dtype(part), shape) {
            let found = excerpt(&format!("{} {:?}", tensor.dtype(), tensor.shape()));
            return Err(
                part.fault(rule, &format!("must be {} {shape:?}, not {found}", dtype(part)))
            );
        }
        let numbers: Vec<f32> = match (dtype(part), tensor.data()) {
            (Dtype::I8, data) => data.iter().map(|&byte| f32::from(byte as i8)).collect(),
            (Dtype::U8, data) => data.iter().copied().map(f32::from).collect(),
            (_, data) => data.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
        };
        part.check(rule, &numbers).map(|()| numbers)
    };
    if LATER_PARTS.into_iter().all(|part| file.tensor(&name(rule, part)).is_err()) {
        return migrated(rule, read);
    }
    let mut parts = Parts::zeros(rule);
    for part in Part::ALL {
        parts.set(part, &read(part, &part.shape(rule))?)?;
    }
    Ok(parts)
}
