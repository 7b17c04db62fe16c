//! A call of a net function on an actor, in either direction.

use smallvec::SmallVec;

use super::{ActorId, WorldValue};
use crate::ue3::schema::Handle;

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub actor: ActorId,
    pub handle: Handle,
    /// Those left off the end are zero.
    pub arguments: SmallVec<[WorldValue; 4]>,
}

impl Call {
    pub fn any_argument(&self, mut test: impl FnMut(ActorId) -> bool) -> bool {
        self.arguments.iter().any(|argument| argument.any_actor(&mut test))
    }
}
