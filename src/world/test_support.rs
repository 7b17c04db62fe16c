//! Actors of the practice game, for the tests of this layer and of those that build on it.

use std::sync::{Arc, LazyLock};

use super::{
    ActorId, Call, NewActor, Origin, Properties, ValueError, Visibility, World, WorldValue,
};
use crate::base::{Body, Vec3};
use crate::settings::practice_game;
use crate::settings::profile::Profile;
use crate::ue3::schema::PackageMap;

pub static PACKAGES: LazyLock<Arc<PackageMap>> = LazyLock::new(|| {
    let profile = Profile::embedded();
    Arc::new(profile.package_map(profile.catalog(practice_game())).unwrap())
});

/// Nobody's, seen by all, and `x` units from the origin.
pub fn new_actor(class: &str, x: f32) -> NewActor {
    NewActor {
        class: PACKAGES.catalog.class(class).unwrap(),
        origin: Origin::Spawned(PACKAGES.opening_index(class).unwrap()),
        owner: None,
        visibility: Visibility::Everyone,
        body: Some(Body::at_rest(Vec3::X * x, 0)),
        properties: Properties::default(),
    }
}

impl World {
    pub fn set_by_name(
        &mut self,
        id: ActorId,
        name: &str,
        element: u16,
        value: WorldValue,
    ) -> Result<(), ValueError> {
        let (handle, _) = self.get(id).ok_or(ValueError::Gone)?.class.property(name).unwrap();
        self.set(id, handle, element, &value)
    }

    pub fn call_by_name(&self, actor: ActorId, name: &str, arguments: &[WorldValue]) -> Call {
        let (handle, _) = self.get(actor).unwrap().class.function(name).unwrap();
        Call { actor, handle, arguments: arguments.into() }
    }
}
