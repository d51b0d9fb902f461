//! The rows of a table, sorted ahead of time in every order that it offers.

use std::cmp::Ordering;

use tickscope_tick_processor::profile::Site;

/// One of a sheet's orders, and its direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sort {
    pub(crate) order: usize,
    pub(crate) reversed: bool,
}

/// What moving, sorting and searching need to know of a table, whatever its rows hold.
pub(crate) struct Sheet {
    sites: Vec<Option<Site>>,
    /// The text that a search looks in, in lower case.
    words: Vec<String>,
    /// Each order's column title, and the rows in that order.
    orders: Vec<(&'static str, Vec<u32>)>,
}

impl Sheet {
    pub(crate) fn len(&self) -> usize {
        self.sites.len()
    }

    pub(crate) fn order_count(&self) -> usize {
        self.orders.len()
    }

    pub(crate) fn order_titled(&self, title: &str) -> Option<usize> {
        self.orders.iter().position(|order| order.0 == title)
    }

    pub(crate) fn site(&self, sort: Sort, position: usize) -> Option<Site> {
        self.sites[self.row(sort, position)?]
    }

    /// Whether the row holds `needle`, which is in lower case. An empty needle matches nothing.
    pub(crate) fn matches(&self, sort: Sort, position: usize, needle: &str) -> bool {
        let row = self.row(sort, position);
        !needle.is_empty() && row.is_some_and(|row| self.words[row].contains(needle))
    }

    fn row(&self, sort: Sort, position: usize) -> Option<usize> {
        let from_end = self.len().checked_sub(position + 1)?;
        let position = if sort.reversed { from_end } else { position };
        Some(self.orders[sort.order].1[position] as usize)
    }
}

pub(crate) struct Rows<Row> {
    pub(crate) rows: Vec<Row>,
    pub(crate) sheet: Sheet,
}

impl<Row> Rows<Row> {
    /// `rows` are already in the order of the column `title`. `describe` gives a row's place in
    /// the source, and the text to search.
    pub(super) fn new(
        rows: Vec<Row>,
        title: &'static str,
        describe: impl Fn(&Row) -> (Option<Site>, String),
    ) -> Self {
        let described = rows.iter().map(describe);
        let (sites, words) = described
            .map(|(site, words)| (site, words.to_lowercase()))
            .unzip();
        let orders = vec![(title, (0..rows.len() as u32).collect())];
        Self {
            rows,
            sheet: Sheet {
                sites,
                words,
                orders,
            },
        }
    }

    /// Offers another order. Ties keep the first one.
    pub(super) fn sortable(
        mut self,
        title: &'static str,
        compare: impl Fn(&Row, &Row) -> Ordering,
    ) -> Self {
        let mut order = self.sheet.orders[0].1.clone();
        order.sort_by(|&a, &b| compare(&self.rows[a as usize], &self.rows[b as usize]));
        self.sheet.orders.push((title, order));
        self
    }

    pub(crate) fn get(&self, sort: Sort, position: usize) -> Option<&Row> {
        Some(&self.rows[self.sheet.row(sort, position)?])
    }
}
