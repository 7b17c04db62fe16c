//! One match's table of bindings: the profile's rows, and those that its adapters have declared.

use std::sync::Arc;

use slotmap::SecondaryMap;

use super::binding::{ActorTemplate, BoundField, FieldGroup, ValueSource};
use super::{BoundMode, Notice, PropertyPath, Venue};
use crate::settings::profile::ActorKind;
use crate::settings::stat::Stat;
use crate::sim::EntityId;
use crate::ue3::schema::{Class, Handle};
use crate::world::ActorId;

const MAX_DECLARATIONS: usize = 512;

/// The actors that a declaration is for.
#[derive(Clone, Debug)]
pub enum Selector {
    Kind(ActorKind),
    /// Actors of this class or below it.
    Class(Arc<Class>),
}

/// An adapter's word that a stat goes in a property.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub selector: Selector,
    pub path: PropertyPath,
    pub stat: Stat,
    /// It holds only for actors on which the profile binds the property.
    pub is_where_bound: bool,
}

/// A position among a match's templates. The first four are by [`ActorKind`].
#[derive(Clone, Copy, Debug)]
pub(super) struct TemplateId(usize);

impl TemplateId {
    const CORPSE: Self = Self(ActorKind::ALL.len());
}

impl From<ActorKind> for TemplateId {
    fn from(kind: ActorKind) -> Self {
        Self(kind as usize)
    }
}

#[derive(Debug)]
struct Template {
    by_profile: Arc<ActorTemplate>,
    /// With the declarations. Where there are none, all matches share it.
    whole: Arc<ActorTemplate>,
    /// The paths that an adapter has declared outright. No `where_bound` declaration takes those.
    declared: Vec<PropertyPath>,
}

impl Template {
    fn new(by_profile: Arc<ActorTemplate>) -> Self {
        Self { whole: by_profile.clone(), by_profile, declared: Vec::new() }
    }

    /// Returns false if the declaration is for other actors.
    fn add(&mut self, declaration: &Declaration) -> bool {
        let is_selected = match &declaration.selector {
            Selector::Kind(kind) => self.by_profile.kind == Some(*kind),
            Selector::Class(class) => self.by_profile.class.descends_from(class),
        };
        let Declaration { path, stat, is_where_bound, .. } = declaration;
        let is_free = self.by_profile.binds(path.handle) && !self.declared.contains(path);
        if !is_selected || (*is_where_bound && !is_free) {
            return false;
        }
        let whole = Arc::make_mut(&mut self.whole);
        whole.add_stat(path.clone(), *stat);
        whole.stock_health.take_if(|handle| *handle == path.handle);
        if !is_where_bound {
            self.declared.push(path.clone());
        } else if *stat == Stat::Health && whole.kind == Some(ActorKind::Pawn) {
            whole.stock_health = Some(path.handle);
        }
        true
    }
}

/// How the table applies to one actor.
#[derive(Debug)]
pub struct ActorBinding {
    pub template: Arc<ActorTemplate>,
    /// The entity whose body it shows.
    pub entity: Option<EntityId>,
    /// The entity that it follows, or else the player who owns it. Stats come from there.
    pub subject: Option<EntityId>,
    /// The properties that the profile would keep up to date, but that were given a value by hand.
    pub overridden: Vec<Handle>,
    template_id: TemplateId,
}

impl ActorBinding {
    pub fn is_corpse(&self) -> bool {
        self.template_id.0 == TemplateId::CORPSE.0
    }
}

#[derive(Debug)]
pub(super) struct Table {
    bindings: SecondaryMap<ActorId, ActorBinding>,
    templates: Vec<Template>,
    declarations: Vec<Declaration>,
}

impl Table {
    pub fn new(mode: &BoundMode) -> Self {
        let of_kinds = ActorKind::ALL.map(|kind| mode.template(kind));
        let templates = of_kinds.into_iter().chain([mode.corpse_template()]).cloned();
        let templates = templates.map(Template::new).collect();
        Self { bindings: SecondaryMap::new(), templates, declarations: Vec::new() }
    }

    #[inline]
    pub fn get(&self, id: ActorId) -> Option<&ActorBinding> {
        self.bindings.get(id)
    }

    /// A body or a stat is copied again when it changes. Any other row gives way.
    pub fn note_set_by_hand(&mut self, id: ActorId, handle: Handle) {
        let gives_way = |field: &BoundField| {
            !matches!(field.source.group(), Some(FieldGroup::Body | FieldGroup::Stat))
        };
        if let Some(ActorBinding { template, overridden, .. }) = self.bindings.get_mut(id)
            && template.sources_of(handle).any(gives_way)
            && !overridden.contains(&handle)
        {
            overridden.push(handle);
        }
    }

    pub fn hand_back(&mut self, id: ActorId, handle: Handle) {
        if let Some(binding) = self.bindings.get_mut(id) {
            binding.overridden.retain(|&other| other != handle);
        }
    }

    /// Hands back the properties that point at a seat's other actors.
    pub fn hand_back_references(&mut self, id: ActorId) {
        let is_reference = |field: &BoundField| matches!(field.source, ValueSource::Actor(_));
        if let Some(ActorBinding { template, overridden, .. }) = self.bindings.get_mut(id) {
            overridden.retain(|&handle| !template.sources_of(handle).any(is_reference));
        }
    }

    pub fn actors(&self) -> impl Iterator<Item = ActorId> {
        self.bindings.keys()
    }

    pub fn template(&self, id: TemplateId) -> &Arc<ActorTemplate> {
        &self.templates[id.0].whole
    }

    pub fn is_bound_by_profile(&self, id: ActorId, handle: Handle) -> bool {
        self.get(id)
            .is_some_and(|binding| self.templates[binding.template_id.0].by_profile.binds(handle))
    }

    /// The template for an actor that is of no [`ActorKind`]. It is bound at its first use.
    pub fn template_for(
        &mut self,
        class: &str,
        venue: &Venue,
        notices: &mut Vec<Notice>,
    ) -> Result<TemplateId, String> {
        let (path, _) =
            venue.settings.packages.catalog.entry(class).map_err(|error| error.to_string())?;
        let mut others = self.templates.iter().enumerate().skip(TemplateId::CORPSE.0 + 1);
        if let Some((position, _)) = others.find(|(_, known)| known.whole.class.path == path) {
            return Ok(TemplateId(position));
        }
        let (bound, misfits) = venue.mode.bind_other(path, &venue.settings)?;
        for misfit in misfits {
            notices.push(Notice::FieldLeftOut { class: path.into(), reason: misfit.to_string() });
        }
        let mut template = Template::new(Arc::new(bound));
        for declaration in &self.declarations {
            template.add(declaration);
        }
        self.templates.push(template);
        Ok(TemplateId(self.templates.len() - 1))
    }

    pub fn bind(
        &mut self,
        id: ActorId,
        template_id: TemplateId,
        entity: Option<EntityId>,
        subject: Option<EntityId>,
    ) {
        let template = self.template(template_id).clone();
        self.bindings.insert(
            id,
            ActorBinding { template, entity, subject, overridden: Vec::new(), template_id },
        );
    }

    /// From now on nothing is copied to the pawn.
    pub fn make_corpse(&mut self, pawn: ActorId) {
        self.bind(pawn, TemplateId::CORPSE, None, None);
    }

    pub fn unbind(&mut self, id: ActorId) -> Option<ActorBinding> {
        self.bindings.remove(id)
    }

    pub fn forget_subject(&mut self, id: ActorId) {
        if let Some(binding) = self.bindings.get_mut(id) {
            binding.subject = None;
        }
    }

    /// Returns the actors that the declaration applies to.
    pub fn declare(&mut self, declaration: Declaration) -> Result<Vec<ActorId>, String> {
        if self.declarations.len() >= MAX_DECLARATIONS {
            return Err(format!("a match can have {MAX_DECLARATIONS} mirrored properties"));
        }
        let applies: Vec<_> =
            self.templates.iter_mut().map(|template| template.add(&declaration)).collect();
        let mut actors = Vec::new();
        for (id, binding) in
            self.bindings.iter_mut().filter(|(_, binding)| applies[binding.template_id.0])
        {
            binding.template = self.templates[binding.template_id.0].whole.clone();
            let handle = declaration.path.handle;
            if binding.template.sources_of(handle).all(|field| field.property.is_none()) {
                binding.overridden.retain(|&overridden| overridden != handle);
            }
            actors.push(id);
        }
        self.declarations.push(declaration);
        Ok(actors)
    }

    /// Returns the places that the declarations have filled.
    pub fn clear_declarations(&mut self) -> Vec<(ActorId, PropertyPath)> {
        self.declarations.clear();
        for template in &mut self.templates {
            template.whole = template.by_profile.clone();
        }
        let mut filled = Vec::new();
        for (id, binding) in &mut self.bindings {
            let declared = binding
                .template
                .fields(FieldGroup::Stat)
                .iter()
                .filter(|field| field.property.is_none());
            filled.extend(declared.map(|field| (id, field.path.clone())));
            binding.template = self.templates[binding.template_id.0].whole.clone();
        }
        filled
    }
}
