//! A client's call in Luau. Its fields are the function's parameters.

use std::sync::Arc;

use mlua::{MetaMethod, UserData, UserDataMethods};

use crate::base::ron_text::to_text;
use crate::base::text::{did_you_mean, same};
use crate::rules::scene::{self, fail};
use crate::rules::values::from_game;
use crate::ue3::schema::{Class, Function};
use crate::ue3::wire::Member;
use crate::world::Call;

pub struct CallRef {
    pub class: Arc<Class>,
    pub call: Call,
}

impl CallRef {
    pub fn function(&self) -> mlua::Result<&Function> {
        self.class.function_at(self.call.handle).ok_or_else(|| fail("it is no function"))
    }
}

impl UserData for CallRef {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Index, |lua, this, name: String| {
            let Function { name: function, parameters, .. } = this.function()?;
            let found =
                parameters.iter().zip(&this.call.arguments).find(|(it, _)| same(&it.name, &name));
            let (parameter, value) = found.ok_or_else(|| {
                let hint = did_you_mean(&name, parameters.iter().map(|it| it.name.as_str()));
                fail(format!("{function} has no parameter {name}{hint}"))
            })?;
            from_game(lua, value, parameter)
        });
        methods.add_meta_method(MetaMethod::ToString, |lua, this, ()| {
            let Function { name, parameters, .. } = this.function()?;
            let shown = scene::with(lua, |scene| {
                let show = |(parameter, value): (&Member, _)| {
                    let literal = scene.mirror.world().to_literal(
                        value,
                        parameter,
                        &scene.settings().packages,
                    );
                    format!("{} = {}", parameter.name, to_text(&literal, 0))
                };
                Ok(parameters.iter().zip(&this.call.arguments).map(show).collect::<Vec<_>>())
            })?;
            Ok(format!("{}.{name}({})", this.class.name(), shown.join(", ")))
        });
    }
}
