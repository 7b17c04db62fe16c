//! Works out the layout of a package whose field objects do not fit the expected one.
//!
//! Any position takes up a surplus of the right size, so fitting to the last byte is not enough.
//! Of the layouts that fit, the one wins under which most objects also make sense.

use std::cmp::Reverse;

use super::Package;
use super::fields::{Field, VariableKind, is_enum_end, is_property};
use super::findings::Findings;
use super::layout::{ExtraBytes, Layout, ObjectKind};
use super::tables::{ExportId, ObjectRef};
use crate::base::text::same;

/// These two keep the search's cost the same for any package.
const SAMPLE_SIZE: usize = 256;
const MAX_SAMPLED_BYTES: usize = 2048;
/// A layout that fits none of so many objects is not tried on the rest.
const GLANCE_SIZE: usize = 4;

/// A property's layout must be known before a delegate's can be.
const SEARCHED: [ObjectKind; 8] = [
    ObjectKind::Property,
    ObjectKind::Delegate,
    ObjectKind::Function,
    ObjectKind::Struct,
    ObjectKind::State,
    ObjectKind::Class,
    ObjectKind::Enum,
    ObjectKind::Const,
];

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    /// Objects that were read to their last byte.
    fitting: usize,
    /// Signs that their values are in the right places.
    signs: usize,
}

impl Package {
    /// Adds what each kind of field object needs on top of the package's present layout.
    pub(super) fn search_field_layouts(&self, earlier: &Findings, findings: &mut Findings) {
        let mut layout = self.layout.clone();
        let small = self.exports().filter(|&id| self.export(id).data.len() <= MAX_SAMPLED_BYTES);
        let objects: Vec<_> = small.filter_map(|id| Some((id, self.kind_of(id)?))).collect();
        for kind in SEARCHED {
            let all: Vec<_> = objects.iter().filter(|(_, of)| *of == kind).collect();
            let spread = all.iter().step_by(all.len().div_ceil(SAMPLE_SIZE).max(1));
            let sample: Vec<_> = spread.filter_map(|(id, _)| self.field(*id).ok()).collect();
            if !sample.is_empty()
                && let Some(differences) = self.best_fit(kind, &sample, &layout, earlier)
            {
                layout = layout.with(&differences);
                findings.add(kind, differences);
            }
        }
    }

    /// The fewest differences with which the sample fits. What earlier files have shown only breaks
    /// ties, as they may have had no object that tells two positions apart.
    fn best_fit(
        &self,
        kind: ObjectKind,
        sample: &[Field],
        layout: &Layout,
        earlier: &Findings,
    ) -> Option<Vec<ExtraBytes>> {
        if self.score(kind, sample, layout).fitting * 2 >= sample.len() {
            return Some(Vec::new());
        }
        // A few damaged objects must not hide the layout of the rest.
        let fits = |score: &Score| score.fitting * 10 >= sample.len() * 9 && score.signs > 0;
        let best_of = |sets: &mut dyn Iterator<Item = Vec<ExtraBytes>>| {
            let scored = sets.filter_map(|set| {
                let layout = layout.with(&set);
                let glance = &sample[..sample.len().min(GLANCE_SIZE)];
                let is_promising = self.score(kind, glance, &layout).fitting > 0;
                is_promising.then(|| (self.score(kind, sample, &layout), set))
            });
            let fitting = scored.filter(|(score, _)| fits(score));
            fitting.min_by_key(|(score, _)| Reverse(*score)).map(|(_, set)| set)
        };
        let of_size = |size| earlier.of(kind).filter(|set| set.len() == size).map(Vec::from);
        let singles = kind.differences().map(|difference| vec![difference]);
        let pairs = kind.pairs_of_differences().map(Vec::from);
        best_of(&mut of_size(1).into_iter().chain(singles))
            .or_else(|| best_of(&mut of_size(2).into_iter().chain(pairs)))
    }

    fn score(&self, kind: ObjectKind, sample: &[Field], layout: &Layout) -> Score {
        let signs = sample.iter().filter_map(|field| self.signs_of_sense(kind, field, layout));
        signs.fold(Score::default(), |sum, signs| Score {
            fitting: sum.fitting + 1,
            signs: sum.signs + signs,
        })
    }

    /// `None` for an object that is no field, or whose bytes say nothing of the layout.
    fn kind_of(&self, id: ExportId) -> Option<ObjectKind> {
        let class = self.class_name(id);
        Some(match class.to_ascii_lowercase().as_str() {
            _ if self.export(id).class == ObjectRef::None => ObjectKind::Class,
            "delegateproperty" => ObjectKind::Delegate,
            "function" => ObjectKind::Function,
            "scriptstruct" | "struct" => ObjectKind::Struct,
            "state" => ObjectKind::State,
            "enum" => ObjectKind::Enum,
            "const" => ObjectKind::Const,
            _ if is_property(&class) && self.is_known_property(&class) => ObjectKind::Property,
            _ => return None,
        })
    }

    /// `None` if the object does not fit the layout.
    fn signs_of_sense(&self, kind: ObjectKind, field: &Field, layout: &Layout) -> Option<usize> {
        let (id, mut rest) = (field.id, field.rest.clone());
        let signs = match kind {
            ObjectKind::Property | ObjectKind::Delegate => {
                let property =
                    self.property(id, &mut rest, layout).ok().filter(|_| rest.finish().is_ok())?;
                let in_function = matches!(self.export(id).outer, ObjectRef::Export(it) if same(&self.class_name(it), "Function"));
                let has_type = match &property.kind {
                    VariableKind::Struct(path)
                    | VariableKind::Object(path)
                    | VariableKind::Class(path) => !path.is_empty(),
                    kind => *kind != VariableKind::Byte,
                };
                [property.is_single, has_type, property.is_parameter() == in_function]
            }
            ObjectKind::Function => {
                let scope = self.function(rest, layout).ok().filter(|it| it.warning.is_none())?;
                let tail = scope.tail.ok()?;
                let has_own_name =
                    tail.friendly_name.is_some_and(|it| self.text(it) == self.object_name(id));
                [self.is_child(scope.children, id), tail.flags.has_any(), has_own_name]
            }
            ObjectKind::Class => {
                let scope =
                    self.class_scope(rest, layout, false).ok().filter(|it| it.warning.is_none())?;
                let tail = scope.tail.ok()?;
                [self.is_child(scope.children, id), tail.flags as u8 != 0, self.is_plausible(&tail)]
            }
            ObjectKind::Struct | ObjectKind::State => {
                let children = match kind {
                    ObjectKind::Struct => {
                        self.script_struct(rest, layout).ok().filter(|it| it.tail.is_ok())?.children
                    }
                    _ => self.state(rest, layout).ok().filter(|it| it.tail.is_ok())?.children,
                };
                [self.is_child(children, id), false, false]
            }
            ObjectKind::Enum => [
                self.enum_names(rest, layout).ok()?.last().is_some_and(|it| is_enum_end(it)),
                false,
                false,
            ],
            ObjectKind::Const => [!self.constant(rest, layout).ok()?.is_empty(), false, false],
            ObjectKind::Summary | ObjectKind::NameRow | ObjectKind::ExportRow => return None,
        };
        Some(signs.into_iter().filter(|&it| it).count())
    }

    fn is_child(&self, child: ObjectRef, of: ExportId) -> bool {
        matches!(child, ObjectRef::Export(it) if self.export(it).outer == ObjectRef::Export(of))
    }
}
