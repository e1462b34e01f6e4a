//! Sorting for where speed does not matter. The standard sorts are compiled anew for each caller, at some kilobytes of wasm each.

use std::cmp::Ordering;

/// Sorts stably, and asks for each key once.
pub fn order_by<T, K: Ord>(items: &mut [T], key: impl FnMut(&T) -> K) {
    let keys: Vec<K> = items.iter().map(key).collect();
    let mut places = places(keys.len(), &|a, b| keys[a].cmp(&keys[b]));
    for index in 0..items.len() {
        while places[index] != index {
            let place = places[index];
            items.swap(index, place);
            places.swap(index, place);
        }
    }
}

/// Where each item belongs.
#[inline(never)]
fn places(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let (mut order, mut places): (Vec<usize>, _) = ((0..count).collect(), vec![0; count]);
    order.sort_by(|&a, &b| compare(a, b));
    order.into_iter().enumerate().for_each(|(place, index)| places[index] = place);
    places
}

#[test]
fn it_agrees_with_the_standard_stable_sort() {
    for digits in 0..4_u32.pow(6) {
        let mut ours: Vec<(u32, u32)> = (0..6).map(|index| (index, digits / 4_u32.pow(index) % 4)).collect();
        let mut standard = ours.clone();
        order_by(&mut ours, |item| item.1);
        standard.sort_by_key(|item| item.1);
        assert_eq!(ours, standard);
    }
}
