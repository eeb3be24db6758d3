//! What an empty point sees off its lines: the stones that are a knight's move away.
//!
//! A *ring* has a bit for each of those eight points, clockwise, that holds a stone of one colour.

use crate::game::Color;
use crate::grid::{Point, Size};

const MOVES: [(isize, isize); 8] =
    [(-2, 1), (-1, 2), (1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1)];

/// How many rings differ by more than a symmetry.
pub const KNIGHT_ROWS: usize = 43;

/// Each ring's row in a file, where they are in the order of their smallest images.
pub static ROW_OF_RING: [u8; 256] = {
    let (mut rows, mut count, mut ring) = ([0; 256], 0, 0);
    while ring < 256 {
        let (mut least, mut turns) = (ring as u8, 0);
        while turns < 4 {
            let turned = (ring as u8).rotate_left(2 * turns);
            least = if turned < least { turned } else { least };
            least = if turned.reverse_bits() < least { turned.reverse_bits() } else { least };
            turns += 1;
        }
        if least as usize == ring {
            rows[ring] = count;
            count += 1;
        } else {
            rows[ring] = rows[least as usize];
        }
        ring += 1;
    }
    assert!(count as usize == KNIGHT_ROWS);
    rows
};

/// For each row or column, the moves that keep a knight's `coordinate` on a board of each side.
static ON_BOARD: [[[u8; Size::MAX]; Size::MAX + 1]; 2] = {
    let (mut masks, mut index) = ([[[0; Size::MAX]; Size::MAX + 1]; 2], 0);
    while index < 8 * Size::MAX * (Size::MAX + 1) {
        let (bit, at, side) = (index % 8, index / 8 % Size::MAX, index / 8 / Size::MAX);
        masks[0][side][at] |= ((at.wrapping_add_signed(MOVES[bit].0) < side) as u8) << bit;
        masks[1][side][at] |= ((at.wrapping_add_signed(MOVES[bit].1) < side) as u8) << bit;
        index += 1;
    }
    masks
};

/// The rings of all points, Black's and White's.
pub struct Rings {
    rings: Vec<[u8; 2]>,
    size: Size,
    offsets: [isize; 8],
}

impl Rings {
    pub fn new(size: Size) -> Self {
        let offsets = MOVES.map(|(down, right)| down * size.side() as isize + right);
        Self { rings: vec![[0; 2]; size.area()], size, offsets }
    }

    #[inline(always)]
    pub fn at(&self, point: Point) -> [u8; 2] {
        self.rings[point.index()]
    }

    /// Shows a stone to the points around it, or takes it back.
    #[inline(always)]
    pub fn toggle(&mut self, stone: Point, color: Color) {
        let on_board = self.on_board(stone);
        for (bit, offset) in self.offsets.into_iter().enumerate() {
            // Without a branch: a move off the board changes no bit, at the stone's own point.
            let is_on = on_board >> bit & 1;
            let index = stone.index().wrapping_add_signed(offset * isize::from(is_on));
            self.rings[index][color as usize] ^= is_on << (bit ^ 4);
        }
    }

    /// The empty points that are a knight's move from `point`.
    #[inline(always)]
    pub fn empty_around(&self, point: Point) -> impl Iterator<Item = Point> {
        let [black, white] = self.at(point);
        let mut left = self.on_board(point) & !(black | white);
        std::iter::from_fn(move || {
            let offset = self.offsets.get(left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some(Point::new(point.index().wrapping_add_signed(*offset)))
        })
    }

    #[inline(always)]
    fn on_board(&self, point: Point) -> u8 {
        let ((row, col), side) = (self.size.row_col(point), self.size.side());
        ON_BOARD[0][side][row] & ON_BOARD[1][side][col]
    }
}
