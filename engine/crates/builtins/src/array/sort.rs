//! `sort` and `toSorted`: a stable merge sort that makes use of the runs already in its input.
//!
//! The standard library's sorts cannot stop at an exception, and may panic if a comparator
//! contradicts itself. This one sorts positions, so the values stay where the collector sees them.

use tickscope_vm::{Args, Array, Function, JsResult, JsString, List, Value, Vm};

use super::output::Output;
use super::{plain, read, read_present, receiver, write};

/// Whether the item at the first position must come before that at the second.
type Precedes<'a> = dyn FnMut(&mut Vm, u32, u32) -> JsResult<bool> + 'a;

/// The positions `0..count` in sorted order.
pub(crate) fn sorted_order(
    vm: &mut Vm,
    count: usize,
    precedes: &mut Precedes<'_>,
) -> JsResult<Vec<u32>> {
    let mut sorter = Sorter {
        vm,
        precedes,
        scratch: Vec::new(),
    };
    let mut order: Vec<u32> = (0..count as u32).collect();
    // Runs of about this length divide the input evenly, which keeps the merges balanced.
    let mut shortest_run = count;
    while shortest_run >= 64 {
        shortest_run = shortest_run.div_ceil(2);
    }
    // Where each run that awaits merging starts. Each is more than twice as long as the next.
    let mut starts: Vec<usize> = Vec::new();
    let mut end = 0;
    while end < count {
        let mut start = end;
        end += sorter.make_run(&mut order[start..], shortest_run)?;
        while let Some(previous) =
            starts.pop_if(|previous| end == count || start - *previous < 2 * (end - start))
        {
            sorter.merge(&mut order[previous..end], start - previous)?;
            start = previous;
        }
        starts.push(start);
    }
    Ok(order)
}

struct Sorter<'a, 'b> {
    vm: &'a mut Vm,
    precedes: &'a mut Precedes<'b>,
    scratch: Vec<u32>,
}

impl Sorter<'_, '_> {
    #[inline(always)]
    fn precedes(&mut self, first: u32, second: u32) -> JsResult<bool> {
        self.vm.poll()?;
        (self.precedes)(self.vm, first, second)
    }

    /// Sorts at least `shortest` items at the front, if there are that many, and says how many.
    fn make_run(&mut self, items: &mut [u32], shortest: usize) -> JsResult<usize> {
        if items.len() < 2 {
            return Ok(items.len());
        }
        let descends = self.precedes(items[1], items[0])?;
        let mut length = 2;
        while length < items.len() && self.precedes(items[length], items[length - 1])? == descends {
            length += 1;
        }
        if descends {
            items[..length].reverse();
        }
        while length < shortest.min(items.len()) {
            let place = self.place_of(items[length], &items[..length])?;
            items[place..=length].rotate_right(1);
            length += 1;
        }
        Ok(length)
    }

    /// Where `item` goes among sorted items, after any that equal it.
    fn place_of(&mut self, item: u32, sorted: &[u32]) -> JsResult<usize> {
        let (mut low, mut high) = (0, sorted.len());
        while low < high {
            let middle = low + (high - low) / 2;
            if self.precedes(item, sorted[middle])? {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        Ok(low)
    }

    /// Merges the sorted items before `middle` with those after it.
    fn merge(&mut self, items: &mut [u32], middle: usize) -> JsResult<()> {
        let mut target = self.place_of(items[middle], &items[..middle])?;
        self.scratch.clear();
        self.scratch.extend_from_slice(&items[target..middle]);
        let (mut left, mut right) = (0, middle);
        while left < self.scratch.len() && right < items.len() {
            let takes_right = self.precedes(items[right], self.scratch[left])?;
            items[target] = if takes_right {
                items[right]
            } else {
                self.scratch[left]
            };
            right += usize::from(takes_right);
            left += usize::from(!takes_right);
            target += 1;
        }
        let rest = &self.scratch[left..];
        items[target..target + rest.len()].copy_from_slice(rest);
        Ok(())
    }
}

/// The values to sort. Undefined goes last without being compared, so it is only counted.
struct Gathered {
    values: List,
    undefined_count: usize,
}

impl Gathered {
    fn new(vm: &mut Vm) -> Self {
        Self {
            values: List::new(&mut vm.heap),
            undefined_count: 0,
        }
    }

    fn add(&mut self, vm: &mut Vm, value: Value) {
        match value.defined() {
            Some(value) => self.values.push(&mut vm.heap, value),
            None => self.undefined_count += 1,
        }
    }

    fn sorted(
        self,
        vm: &mut Vm,
        comparator: Option<Function>,
    ) -> JsResult<impl Iterator<Item = Value> + use<>> {
        let values = self.values.as_slice();
        let order = match comparator {
            Some(comparator) => sorted_order(vm, values.len(), &mut |vm, first, second| {
                let arguments = [values[first as usize], values[second as usize]];
                Ok(comparator
                    .call(vm, Value::UNDEFINED, &arguments)?
                    .to_number(vm)?
                    < 0.0)
            })?,
            None => order_as_strings(vm, values)?,
        };
        let sorted = order
            .into_iter()
            .filter_map(move |position| self.values.get(position as usize));
        Ok(sorted.chain(std::iter::repeat_n(Value::UNDEFINED, self.undefined_count)))
    }
}

fn order_as_strings(vm: &mut Vm, values: &[Value]) -> JsResult<Vec<u32>> {
    let strings = List::<JsString>::new(&mut vm.heap);
    // A single value is never compared, so it must not be converted either.
    for value in values.iter().filter(|_| values.len() > 1) {
        vm.poll()?;
        let string = value.to_js_string(vm)?;
        strings.push(&mut vm.heap, string);
    }
    let strings = strings.as_slice();
    sorted_order(vm, values.len(), &mut |vm, first, second| {
        Ok(strings[first as usize].units(vm) < strings[second as usize].units(vm))
    })
}

fn comparator(vm: &mut Vm, args: &Args<'_>) -> JsResult<Option<Function>> {
    let value = args.get(0);
    if value.is_undefined() || value.is_callable() {
        return Ok(value.as_function());
    }
    Err(vm.type_error(format!(
        "The comparison function must be either a function or undefined: {value:?}"
    )))
}

pub(super) fn sort(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let comparator = comparator(vm, args)?;
    let (object, length) = receiver(vm, args)?;
    if length < 2 && object.cast::<Array>().is_some() {
        return Ok(object.into());
    }
    let mut gathered = Gathered::new(vm);
    for index in 0..length {
        if let Some(value) = read_present(vm, object, index)? {
            gathered.add(vm, value);
        }
    }
    let mut sorted = gathered.sorted(vm, comparator)?;
    let array = plain(object, length);
    for index in 0..length {
        match (array, sorted.next()) {
            (Some(array), Some(value)) => array.store(vm, index as u32, value),
            (_, value) => write(vm, object, index, value)?,
        }
    }
    Ok(object.into())
}

pub(super) fn to_sorted(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let comparator = comparator(vm, args)?;
    let (object, length) = receiver(vm, args)?;
    let output = Output::array(vm, length)?;
    let mut gathered = Gathered::new(vm);
    for index in 0..length {
        let value = read(vm, object, index)?;
        gathered.add(vm, value);
    }
    for (index, value) in (0..).zip(gathered.sorted(vm, comparator)?) {
        output.put(vm, index, value)?;
    }
    Ok(output.object().into())
}
