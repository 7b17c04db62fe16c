//! Prints a conversation, as text or as one JSON object a datagram.

use std::io::{self, Write};
use std::net::SocketAddr;

use serde::Serialize;

use super::dissect::{Filter, Visitor};
use super::flows::FlowDatagram;
use super::payloads::{DecodedItem, Item};
use crate::base::text::{Escaped, escaped_json, list};
use crate::ue3::link::Arrival;
use crate::ue3::schema::{Field, Shown};
use crate::ue3::wire::{BitReader, BitWriter, Bunch, Coding, Reference, Value};

const WRONG_WAY: &str =
    "this never travels in this direction, so the class or its handles are probably wrong";

#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub json: bool,
    pub bits: bool,
}

#[derive(Debug, Serialize)]
struct DatagramRow {
    time: f64,
    connection: u64,
    client: SocketAddr,
    direction: &'static str,
    packet_id: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    acks: Vec<u16>,
    bunches: Vec<BunchRow>,
}

#[derive(Debug, Serialize)]
struct BunchRow {
    channel: u16,
    reliable: bool,
    open: bool,
    close: bool,
    bits: usize,
    sequence: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    items: Vec<ItemRow>,
}

#[derive(Debug, Serialize)]
struct ItemRow {
    kind: &'static str,
    name: String,
    value: String,
    offset: usize,
    bits: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<&'static str>,
    /// In the order sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    raw: Option<String>,
}

pub struct Printer<'a, W> {
    out: W,
    style: Style,
    filter: &'a Filter,
    row: Option<DatagramRow>,
    is_to_server: bool,
}

impl<'a, W: Write> Printer<'a, W> {
    pub fn new(out: W, style: Style, filter: &'a Filter) -> Self {
        Self { out, style, filter, row: None, is_to_server: false }
    }

    fn write_text(&mut self, row: &DatagramRow) -> io::Result<()> {
        let noted = |note: &Option<String>| {
            note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default()
        };
        let content = match (row.packet_id, &row.acks[..]) {
            (None, _) => "dropped".into(),
            (Some(id), []) if row.bunches.is_empty() => format!("packet {id}, keep-alive"),
            (Some(id), []) => format!("packet {id}"),
            (Some(id), acks) => format!("packet {id}, acks {}", list(acks)),
        };
        writeln!(
            self.out,
            "{:10.3} #{} {} {content}{}",
            row.time,
            row.connection,
            row.direction,
            noted(&row.note)
        )?;
        for bunch in &row.bunches {
            let flags = [(bunch.open, " open,"), (bunch.close, " close,")]
                .map(|(set, word)| if set { word } else { "" });
            let delivery = bunch
                .sequence
                .map_or("unreliable".into(), |sequence| format!("reliable {sequence}"));
            let BunchRow { channel, bits, note, .. } = bunch;
            writeln!(
                self.out,
                "{:13}channel {channel}:{} {delivery}, {bits} bits{}",
                "",
                flags.concat(),
                noted(note)
            )?;
            for item in &bunch.items {
                let (name, value) = (Escaped(&item.name), Escaped(&item.value));
                match item.kind {
                    "line" => writeln!(self.out, "{:15}{value}", "")?,
                    "call" => writeln!(self.out, "{:15}{name}{value}", "")?,
                    "property" => writeln!(self.out, "{:15}{name} = {value}", "")?,
                    "open" => writeln!(self.out, "{:15}opens {name} at {value}", "")?,
                    _ => writeln!(
                        self.out,
                        "{:15}unread from bit {}, {} bits: {name}; raw rest {value}",
                        "", item.offset, item.bits
                    )?,
                }
                if let Some(warning) = item.warning {
                    writeln!(self.out, "{:17}warning: {warning}", "")?;
                }
                if let Some(raw) = &item.raw {
                    writeln!(
                        self.out,
                        "{:17}bits {}..{}: {raw}",
                        "",
                        item.offset,
                        item.offset + item.bits
                    )?;
                }
            }
        }
        Ok(())
    }
}

impl<W: Write> Visitor for Printer<'_, W> {
    fn datagram(&mut self, captured: &FlowDatagram, arrival: Arrival) {
        self.is_to_server = captured.to_server;
        self.row = Some(DatagramRow {
            time: captured.at.elapsed().as_secs_f64(),
            connection: captured.connection,
            client: captured.client,
            direction: if captured.to_server { "C>S" } else { "S>C" },
            packet_id: captured.datagram.ok().map(|datagram| datagram.packet_id),
            note: match captured.datagram {
                Ok(_) => describe(arrival, "duplicate"),
                Err(error) => {
                    Some(format!("does not frame: {error}; raw {}", hex::encode(captured.bytes)))
                }
            },
            acks: captured.datagram.iter().flat_map(|datagram| datagram.acks()).collect(),
            bunches: Vec::new(),
        });
    }

    fn bunch(&mut self, Bunch { header, payload }: &Bunch, arrival: Arrival) {
        let Some(row) = &mut self.row else { return };
        row.bunches.push(BunchRow {
            channel: header.channel.0,
            reliable: header.is_reliable(),
            open: header.open,
            close: header.close,
            bits: payload.left(),
            sequence: header.sequence,
            note: describe(arrival, "resent"),
            items: Vec::new(),
        });
    }

    fn decoded(&mut self, decoded: DecodedItem) {
        let Some(bunch) = self.row.as_mut().and_then(|row| row.bunches.last_mut()) else { return };
        let name_of = |reference| decoded.decoder.name_of(reference);
        let (kind, name, value) = match &decoded.item {
            Item::Line(text) => {
                ("line", text.split(' ').next().unwrap_or(text).into(), text.to_string())
            }
            Item::Opened(opening) => {
                let name = opening
                    .class
                    .as_ref()
                    .map_or_else(|| name_of(opening.reference), |class| class.path.clone());
                let place = match opening.location.map(Value::Vector) {
                    Some(location) => {
                        Shown::element(&Coding::Vector, &location, &name_of).to_string()
                    }
                    None if opening.class.is_none() => "an unknown place".into(),
                    None => format!("its place in the map, as {}", name_of(opening.reference)),
                };
                let turn = opening.rotation.iter().map(|it| {
                    format!(" facing {}", Shown::element(&Coding::Rotator, it, &name_of))
                });
                ("open", name, place + &turn.collect::<String>())
            }
            Item::Field { field, element, values, .. } => {
                let (name, value) = show_field(field, *element, values, &name_of);
                (if matches!(field, Field::Function(_)) { "call" } else { "property" }, name, value)
            }
            Item::Unread { reason, last_good } => {
                let name = format!("{reason}; last good field: {}", last_good.unwrap_or("none"));
                ("unread", name, hex::encode(BitWriter::from(decoded.bits).to_bytes()))
            }
        };
        let raw = self.style.bits.then(|| match &decoded.item {
            Item::Field { class, handle, .. } => {
                let mut value = decoded.bits;
                let width = crate::ue3::wire::bounded_width(handle.0.into(), class.handle_bound);
                format!(
                    "{} (handle {}) {}",
                    digits(value.take(width as usize).unwrap_or(value)),
                    handle.0,
                    digits(value)
                )
            }
            _ => digits(decoded.bits),
        });
        bunch.items.push(ItemRow {
            kind,
            name,
            value,
            offset: decoded.span.start,
            bits: decoded.span.len(),
            warning: decoded.item.travels_the_wrong_way(self.is_to_server).then_some(WRONG_WAY),
            raw,
        });
    }

    fn end(&mut self) -> io::Result<()> {
        let Some(mut row) = self.row.take() else { return Ok(()) };
        row.bunches.retain(|bunch| self.filter.field.is_none() || !bunch.items.is_empty());
        match self.style.json {
            _ if row.bunches.is_empty() && self.filter.is_narrow() => Ok(()),
            true => writeln!(self.out, "{}", escaped_json(&serde_json::to_string(&row)?)),
            false => self.write_text(&row),
        }
    }
}

/// A field's name, with its element if it has one, and its value or arguments.
pub fn show_field(
    field: &Field,
    element: Option<u16>,
    values: &[Value],
    name_of: &dyn Fn(Reference) -> String,
) -> (String, String) {
    let name =
        element.map_or(field.name().into(), |element| format!("{}[{element}]", field.name()));
    match field {
        Field::Function(function) => (name, Shown::members(&function.parameters, values, name_of)),
        Field::Property(property) => (
            name,
            Shown::element(&property.coding, values.first().unwrap_or(&Value::Zero), name_of)
                .to_string(),
        ),
    }
}

fn describe(arrival: Arrival, again: &str) -> Option<String> {
    match arrival {
        Arrival::InOrder => None,
        Arrival::AfterGap(missing) => Some(format!("gap: {missing} missing before it")),
        Arrival::Late => Some("late, fills a gap".into()),
        Arrival::Duplicate => Some(again.into()),
    }
}

fn digits(mut bits: BitReader) -> String {
    std::iter::from_fn(|| bits.bit().ok()).map(|set| if set { '1' } else { '0' }).collect()
}
