//! The methods of a dynamic array. One that is given a range outside the array does nothing.

use super::budget::{Run, check_length};
use super::value::{Data, Value};

/// `Length` stands for an assignment to the length.
pub(super) fn call(method: &str, array: &mut Value, arguments: &[Value]) -> Run<Value> {
    let unknown = array.unknown.or_else(|| arguments.iter().find_map(Value::any_unknown));
    let number = |position: usize| usize::try_from(arguments.get(position)?.int()).ok();
    let items = array.items_mut();
    let length = items.len();
    let index = number(0).filter(|&index| index <= length);
    let mut result = None;
    match (method, arguments) {
        ("Find", [wanted]) => result = items.iter().position(|item| item.equals(wanted)),
        ("Find", [member, wanted]) => {
            let fits = |item: &Value| {
                item.member(member.name()).map_or(wanted.is_zero(), |own| own.equals(wanted))
            };
            result = items.iter().position(fits);
        }
        ("Length", _) => {
            check_length(number(0).unwrap_or(length))?;
            items.resize(number(0).unwrap_or(length), Value::default());
        }
        ("Add", _) => result = insert_zeros(items, Some(length), number(0))?,
        ("Insert", _) => result = insert_zeros(items, index, number(1))?,
        ("AddItem", [item]) => result = insert(items, Some(length), item)?,
        ("InsertItem", [_, item]) => result = insert(items, index, item)?,
        ("Remove", _) => {
            if let Some((index, count)) = index.zip(number(1)) {
                items.drain(index..length.min(index + count));
            }
        }
        ("RemoveItem", [wanted]) => items.retain(|item| !item.equals(wanted)),
        _ => {}
    }
    Ok(Value { data: Data::Int(result.map_or(-1, |index| index as i32)), unknown })
}

fn insert_zeros(
    items: &mut Vec<Value>,
    index: Option<usize>,
    count: Option<usize>,
) -> Run<Option<usize>> {
    let Some((index, count)) = index.zip(count) else { return Ok(None) };
    check_length(items.len() + count)?;
    items.splice(index..index, std::iter::repeat_n(Value::default(), count));
    Ok(Some(index))
}

fn insert(items: &mut Vec<Value>, index: Option<usize>, item: &Value) -> Run<Option<usize>> {
    let index = insert_zeros(items, index, Some(1))?;
    if let Some(index) = index {
        items[index] = item.clone();
    }
    Ok(index)
}
