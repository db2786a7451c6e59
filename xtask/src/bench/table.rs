//! A Markdown table that is printed row by row, as the figures arrive.

const MEANS: &str = "geomean";

/// A table with one row of figures for each program.
pub struct Table {
    name_width: usize,
    columns: &'static [&'static str],
    rows: Vec<(String, Vec<f64>)>,
}

impl Table {
    /// Prints the title and the heading.
    pub fn start(title: &str, columns: &'static [&'static str]) -> Table {
        Table::with_rows_of("program ", title, columns)
    }

    /// Like [`Table::start`], with another heading over the names, which also gives their width.
    pub fn with_rows_of(heading: &str, title: &str, columns: &'static [&'static str]) -> Table {
        println!("\n{title}\n\n| {heading} | {} |", columns.join(" | "));
        let rules: String = columns.iter().map(|name| "-".repeat(name.len() + 1) + ":|").collect();
        println!("|{}|{rules}", "-".repeat(heading.len() + 2));
        Table { name_width: heading.len(), columns, rows: Vec::new() }
    }

    /// Prints a row.
    pub fn add(&mut self, name: &str, figures: Vec<f64>) {
        self.print(name, &figures);
        self.rows.push((name.to_owned(), figures));
    }

    /// The figures of some columns, for each row and then for the geometric means.
    pub fn select<const N: usize>(&self, columns: [&str; N]) -> Vec<(&str, [f64; N])> {
        let places = columns.map(|name| self.columns.iter().position(|&it| it == name).expect("the column exists"));
        let rows = self.rows.iter().map(|(name, figures)| (name.as_str(), figures.clone()));
        let all = rows.chain([(MEANS, self.geometric_means())]);
        all.map(|(name, figures)| (name, places.map(|place| figures[place]))).collect()
    }

    /// Prints the geometric mean of each column.
    pub fn finish(self) {
        if self.rows.len() > 1 {
            self.print(MEANS, &self.geometric_means());
        }
    }

    fn geometric_means(&self) -> Vec<f64> {
        let sum_of_logs = |column: usize| self.rows.iter().map(|(_, row)| row[column].ln()).sum::<f64>();
        (0..self.columns.len()).map(|column| (sum_of_logs(column) / self.rows.len() as f64).exp()).collect()
    }

    fn print(&self, name: &str, figures: &[f64]) {
        let cells = self
            .columns
            .iter()
            .zip(figures)
            .map(|(column, figure)| format!(" {figure:width$.2} |", width = column.len()));
        println!("| {name:width$} |{}", cells.collect::<String>(), width = self.name_width);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gain_and_an_equal_loss_cancel_in_the_mean() {
        let mut table = Table::start("title", &["ratio", "time"]);
        table.add("gain", vec![4.0, 2.0]);
        table.add("loss", vec![0.25, 8.0]);
        assert_eq!(table.select(["ratio"]), [("gain", [4.0]), ("loss", [0.25]), ("geomean", [1.0])]);
        let means = table.geometric_means();
        assert!((means[0] - 1.0).abs() < 1e-9 && (means[1] - 4.0).abs() < 1e-9, "{means:?}");
    }
}
