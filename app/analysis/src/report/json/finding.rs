//! A finding about one launch.

use lanescope_trace::{Address, Launch, Location};
use schemars::JsonSchema;
use serde::Serialize;

use super::common::{Ids, Place, kind_schema};
use super::estimate::Saving;
use crate::findings::BankConflict;
use crate::{Finding, Kind, Witness, words};

#[derive(Serialize, JsonSchema)]
pub struct LaunchFinding<'a> {
    #[schemars(schema_with = "kind_schema")]
    pub kind: Kind,
    #[serde(flatten)]
    pub place: Place<'a>,
    /// From 1, in bytes.
    column: u32,
    /// The cause, the cost and the advice.
    pub message: String,
    /// Passes, sectors or divergent executions; for a bug, how often it happened.
    pub count: u64,
    /// For wasted work: what `count` would be at best.
    #[serde(skip_serializing_if = "Option::is_none")]
    ideal: Option<u64>,
    /// For a finding about speed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saving: Option<Saving>,
    /// True if the saving is under 5%, and otherwise absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    minor: Option<bool>,
    /// For any other finding: where it first happened.
    #[serde(skip_serializing_if = "Option::is_none")]
    example: Option<Example<'a>>,
    /// For a race: the other access.
    #[serde(skip_serializing_if = "Option::is_none")]
    other: Option<Example<'a>>,
    /// Further places with the same cause.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    other_places: Vec<Place<'a>>,
    /// For a bank conflict whose advice is to pad.
    #[serde(skip_serializing_if = "Option::is_none")]
    padding: Option<Padding>,
}

/// One work-item at one place.
#[derive(Serialize, JsonSchema)]
struct Example<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    #[serde(flatten)]
    ids: Ids,
    #[serde(flatten)]
    element: Option<Element<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Element<'a> {
    /// The buffer or array that it accesses.
    buffer: &'a str,
    /// How many that has.
    elements: u64,
    index: i64,
    /// Such as `tile[3][0]`.
    element: String,
}

/// Over all the array's recorded uses.
#[derive(Serialize, JsonSchema)]
struct Padding {
    conflicts_before: u64,
    conflicts_after: u64,
}

impl<'a> LaunchFinding<'a> {
    pub fn all(launch: &'a Launch, findings: &[Finding]) -> Vec<Self> {
        findings.iter().map(|finding| Self::new(launch, finding)).collect()
    }

    fn new(launch: &'a Launch, finding: &Finding) -> Self {
        let padding = finding.facts.downcast::<BankConflict>().and_then(|facts| facts.padding);
        Self {
            kind: finding.kind,
            place: Place::new(launch, finding.at),
            column: finding.at.column,
            message: finding.message(),
            count: finding.count,
            ideal: finding.ideal,
            saving: finding.saving.map(Saving::from),
            minor: finding.is_minor().then_some(true),
            example: finding
                .ideal
                .is_none()
                .then(|| Example::new(launch, finding.witness, finding.at)),
            other: finding
                .rival
                .map(|(site, other)| Example::new(launch, other, launch.site(site).at)),
            other_places: finding.other_places.iter().map(|&at| Place::new(launch, at)).collect(),
            padding: padding.map(|padding| Padding {
                conflicts_before: padding.conflicts_before,
                conflicts_after: padding.conflicts_after,
            }),
        }
    }
}

impl<'a> Example<'a> {
    fn new(launch: &'a Launch, witness: Witness, at: Location) -> Self {
        let site = witness.site(launch);
        let element = |address: Address| {
            let object = launch.object(address.object())?;
            Some(Element {
                buffer: &object.name,
                elements: object.elements(),
                index: object.index(address.offset()),
                element: words::element(launch, address),
            })
        };
        Self {
            place: Place::new(launch, at),
            ids: Ids::new(launch, witness.group, Some(witness.item)),
            element: site
                .access()
                .filter(|_| site.at == at)
                .and(witness.value(launch))
                .map(Address)
                .and_then(element),
        }
    }
}
