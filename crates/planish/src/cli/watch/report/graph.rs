//! Laying out a control-flow graph in rows. An edge that spans several keeps a lane free in each that it passes.

/// In pixels.
const ROW_PITCH: i32 = 48;
pub(super) const BOX_HEIGHT: i32 = 22;
const GAP: i32 = 12;

/// A block, or a lane.
#[derive(Default)]
pub(super) struct Place {
    /// The middle of its top side.
    pub x: i32,
    pub y: i32,
    pub width: i32,
    /// The places in the row above that are joined to it.
    above: Vec<usize>,
}

pub(super) struct Route {
    /// The places that it joins, from the top down.
    pub places: Vec<usize>,
    pub leads_back: bool,
}

#[derive(Default)]
pub(super) struct Layout {
    /// The blocks come first, in their order.
    pub places: Vec<Place>,
    pub routes: Vec<Route>,
    pub width: i32,
    pub height: i32,
    rows: Vec<Vec<usize>>,
}

impl Layout {
    /// Takes the width and the successors of each block, in reverse post-order.
    pub fn new(blocks: &[(i32, &[usize])]) -> Layout {
        let edges = || blocks.iter().enumerate().flat_map(|(from, block)| block.1.iter().map(move |&to| (from, to)));
        let mut rows = vec![0; blocks.len()];
        edges().filter(|(from, to)| from < to).for_each(|(from, to)| rows[to] = rows[to].max(rows[from] + 1));

        let mut layout = Layout::default();
        layout.rows.resize(rows.iter().max().map_or(0, |last| last + 1), Vec::new());
        for (&row, &(width, _)) in rows.iter().zip(blocks) {
            layout.add_place(row, width);
        }
        for (from, to) in edges() {
            let leads_back = rows[to] <= rows[from];
            let (top, bottom) = if leads_back { (to, from) } else { (from, to) };
            let lanes = (rows[top] + 1..rows[bottom]).map(|row| layout.add_place(row, 0));
            let places: Vec<usize> = [top].into_iter().chain(lanes).chain([bottom]).collect();
            places.windows(2).filter(|_| from != to).for_each(|pair| layout.places[pair[1]].above.push(pair[0]));
            layout.routes.push(Route { places, leads_back });
        }
        std::mem::take(&mut layout.rows).into_iter().for_each(|row| layout.arrange(row));
        layout.frame();
        layout
    }

    fn add_place(&mut self, row: usize, width: i32) -> usize {
        self.rows[row].push(self.places.len());
        self.places.push(Place { y: GAP + row as i32 * ROW_PITCH, width, ..Place::default() });
        self.places.len() - 1
    }

    /// Puts each place of a row as near as there is room to below those that it is joined to.
    fn arrange(&mut self, row: Vec<usize>) {
        let wish = |place: &Place| {
            place.above.iter().map(|&other| self.places[other].x).sum::<i32>() / place.above.len().max(1) as i32
        };
        let mut wishes: Vec<(i32, usize)> = row.into_iter().map(|place| (wish(&self.places[place]), place)).collect();
        wishes.sort_by_key(|wish| wish.0);
        let (mut free_from, mut pushed) = (i32::MIN, 0);
        for &(wish, place) in &wishes {
            let place = &mut self.places[place];
            place.x = wish.max(free_from + place.width / 2);
            free_from = place.x + place.width / 2 + GAP;
            pushed += place.x - wish;
        }
        wishes.iter().for_each(|&(_, place)| self.places[place].x -= pushed / wishes.len() as i32);
    }

    fn frame(&mut self) {
        let left = self.places.iter().map(|place| place.x - place.width / 2).fold(0, i32::min);
        for place in &mut self.places {
            place.x += GAP - left;
            self.width = self.width.max(place.x + place.width / 2 + 2 * GAP);
            self.height = self.height.max(place.y + BOX_HEIGHT + GAP);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_overlaps_and_only_loops_lead_back() {
        let layout = Layout::new(&[(40, &[1, 4]), (80, &[2, 3]), (60, &[2, 4]), (60, &[1]), (40, &[])]);
        for (index, a) in layout.places.iter().enumerate() {
            assert!(a.x - a.width / 2 >= 0 && a.x + a.width / 2 <= layout.width);
            let is_clear = |b: &Place| a.y != b.y || (a.x - b.x).abs() > (a.width + b.width) / 2;
            assert!(layout.places[..index].iter().all(is_clear));
        }
        let back = layout.routes.iter().filter(|route| route.leads_back).map(|route| &route.places[..]);
        assert_eq!(back.collect::<Vec<_>>(), [[2, 2], [1, 3]]);
    }
}
