//! Reads both sides' payloads, as a bystander: it learns the package map from the USES lines and
//! each channel's class from its opening.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::matches::BoundSettings;
use crate::settings::practice_game;
use crate::settings::profile::Profile;
use crate::ue3::handshake::Line;
use crate::ue3::schema::{
    Catalog, Class, Description, Direction, Field, Handle, MapCache, Opening, PackageMap,
    SchemaError, read_body, read_handle,
};
use crate::ue3::wire::{BitReader, Bunch, ChannelId, Reference, Value, read_text};

const MAX_PACKAGES: usize = 1024;

/// What a bystander needs to put names to bits.
#[derive(Debug)]
pub struct DecodeContext {
    pub profile: Profile,
    game: Option<Arc<Catalog>>,
    /// Known by its package ids, so that it needs no `--game`.
    practice: Arc<Catalog>,
    maps: MapCache,
    /// As the user has named them, for channels whose opening is not in the capture.
    named_classes: BTreeMap<ChannelId, Arc<Class>>,
}

impl DecodeContext {
    pub fn new(profile: Profile, game: Option<Description>) -> Self {
        let (game, practice) =
            (game.map(|game| profile.catalog(game)), profile.catalog(practice_game()));
        Self { profile, game, practice, maps: MapCache::default(), named_classes: BTreeMap::new() }
    }

    pub fn of(settings: &BoundSettings) -> Self {
        Self {
            game: Some(settings.packages.catalog.clone()),
            ..Self::new(settings.profile.clone(), None)
        }
    }

    /// The game that was given, or else the practice game.
    pub fn game(&self) -> &Description {
        &self.game.as_ref().unwrap_or(&self.practice).description
    }

    pub fn name_class(&mut self, channel: ChannelId, class: &str) -> Result<(), SchemaError> {
        self.named_classes
            .insert(channel, self.game.as_ref().unwrap_or(&self.practice).class(class)?);
        Ok(())
    }

    fn has_catalog(&self, catalog: &Arc<Catalog>) -> bool {
        self.game.iter().chain([&self.practice]).any(|own| Arc::ptr_eq(own, catalog))
    }

    fn map_for(&self, uses: &BTreeMap<(u16, usize), (String, String)>) -> Option<Arc<PackageMap>> {
        if uses.is_empty() {
            let game = self.game.as_ref()?;
            return self.maps.get(game, self.profile.package_order(&game.description));
        }
        let fits = |catalog: &&Arc<Catalog>| {
            uses.values().all(|(name, id)| catalog.description.package_with_id(name, id).is_some())
        };
        let order: Vec<_> = uses.values().map(|(name, _)| name.clone()).collect();
        self.maps.get(self.game.iter().chain([&self.practice]).find(fits)?, &order)
    }
}

#[derive(Debug)]
pub enum Item<'a> {
    Line(&'a str),
    Opened(&'a Opening),
    Field {
        class: &'a Arc<Class>,
        handle: Handle,
        field: &'a Field,
        element: Option<u16>,
        values: &'a [Value],
    },
    /// The rest of the bunch.
    Unread {
        reason: String,
        last_good: Option<&'a str>,
    },
}

impl Item<'_> {
    /// Whether nobody sends that in this direction, which means that it was misread.
    pub fn travels_the_wrong_way(&self, to_server: bool) -> bool {
        match self {
            Self::Field { field: Field::Function(function), .. } => {
                function.to == if to_server { Direction::Client } else { Direction::Server }
            }
            Self::Field { field: Field::Property(_), .. } | Self::Opened(_) => to_server,
            Self::Line(_) | Self::Unread { .. } => false,
        }
    }
}

/// An item and the bits that made it.
#[derive(Debug)]
pub struct DecodedItem<'a> {
    pub item: Item<'a>,
    /// Within the bunch's payload.
    pub span: Range<usize>,
    pub bits: BitReader<'a>,
    pub decoder: &'a PayloadDecoder,
}

#[derive(Debug, Default)]
pub struct PayloadDecoder {
    /// Name and id, by sequence and place in the bunch: USES lines may be captured out of order.
    uses: BTreeMap<(u16, usize), (String, String)>,
    map: Option<Arc<PackageMap>>,
    /// A class stays after its channel closes, for the datagrams that were still on their way.
    classes: Vec<Option<Arc<Class>>>,
    values: Vec<Value>,
}

impl PayloadDecoder {
    pub fn class_on(&self, channel: ChannelId) -> Option<&Arc<Class>> {
        self.classes.get(channel.index())?.as_ref()
    }

    /// Falls back on the class that the user has named for the channel.
    pub fn class_or_named<'a>(
        &'a self,
        context: &'a DecodeContext,
        channel: ChannelId,
    ) -> Option<&'a Arc<Class>> {
        self.class_on(channel).or_else(|| context.named_classes.get(&channel))
    }

    pub fn name_of(&self, reference: Reference) -> String {
        match reference {
            Reference::None => "none".into(),
            Reference::Static(index) => self
                .map
                .as_ref()
                .and_then(|map| map.name_of(index))
                .unwrap_or_else(|| format!("object {}", index.0)),
            Reference::Actor(channel) => {
                format!(
                    "{} on channel {channel}",
                    self.class_on(channel).map_or("an actor", |class| class.name())
                )
            }
        }
    }

    pub fn read(
        &mut self,
        context: &DecodeContext,
        Bunch { header, payload }: Bunch,
        mut visit: impl FnMut(DecodedItem),
    ) {
        let mut rest = payload;
        let mut emit = |decoder: &Self, item: Item, mut from: BitReader, to: usize| {
            let span = payload.left() - from.left()..payload.left() - to;
            let bits = from.take(span.len()).unwrap_or(from);
            visit(DecodedItem { item, span, bits, decoder });
        };
        let unread = |reason: &dyn ToString, last_good| Item::Unread {
            reason: reason.to_string(),
            last_good,
        };
        while header.channel == ChannelId::CONTROL && !rest.is_empty() {
            let start = rest;
            let text = match read_text(&mut rest) {
                Ok(text) => text,
                Err(error) => {
                    return emit(
                        self,
                        unread(&format!("no control line: {error}"), None),
                        start,
                        0,
                    );
                }
            };
            if let (Line::Uses { id, package }, true) =
                (Line::parse(&text), self.uses.len() < MAX_PACKAGES)
            {
                self.uses.insert(
                    (header.sequence.unwrap_or(0), payload.left() - start.left()),
                    (package, id),
                );
                self.map = None;
            }
            emit(self, Item::Line(&text), start, rest.left());
        }
        if header.open && !rest.is_empty() {
            match self.open(context, header.channel, &mut rest) {
                Ok(opening) => emit(self, Item::Opened(&opening), payload, rest.left()),
                Err(error) => {
                    return emit(self, unread(&format!("no opening: {error}"), None), payload, 0);
                }
            }
        }
        let mut values = std::mem::take(&mut self.values);
        let mut last_good = None;
        while !rest.is_empty() {
            let start = rest;
            // Whether a location follows an unknown reference is unknown too, so nothing after it is read.
            let class = if header.open {
                self.class_on(header.channel)
            } else {
                self.class_or_named(context, header.channel)
            };
            let Some(class) = class else {
                let known = self.map.is_some() || context.game.is_some();
                let reason = if known {
                    "the channel's class is unknown; --class names it"
                } else {
                    "no game description; give --game"
                };
                emit(self, unread(&reason, None), start, 0);
                break;
            };
            let outcome = read_handle(class, &mut rest)
                .map_err(|error| error.to_string())
                .and_then(|(handle, field)| {
                    let element = read_body(field, &mut rest, &context.profile.wire, &mut values);
                    Ok((
                        handle,
                        field,
                        element.map_err(|error| format!("{}: {error}", field.name()))?,
                    ))
                });
            match outcome {
                Ok((handle, field, element)) => {
                    emit(
                        self,
                        Item::Field { class, handle, field, element, values: &values },
                        start,
                        rest.left(),
                    );
                    last_good = Some(field.name());
                }
                Err(reason) => {
                    emit(self, Item::Unread { reason, last_good }, start, 0);
                    break;
                }
            }
        }
        self.values = values;
    }

    fn open(
        &mut self,
        context: &DecodeContext,
        channel: ChannelId,
        rest: &mut BitReader,
    ) -> Result<Opening, crate::ue3::wire::WireError> {
        // The context changes when a recorded match is rebound.
        if !self.map.as_ref().is_some_and(|map| context.has_catalog(&map.catalog)) {
            self.map = context.map_for(&self.uses);
        }
        let opening = Opening::read(rest, self.map.as_deref(), &context.profile.wire)?;
        if self.classes.len() <= channel.index() {
            self.classes.resize(channel.index() + 1, None);
        }
        self.classes[channel.index()] = opening.class.clone();
        Ok(opening)
    }
}
