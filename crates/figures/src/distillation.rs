//! The distillation figure. It shows the teacher's and the student's distributions at a temperature, the
//! two terms of RTCLD's equation (6), and the gradient of each term.

use polyaspect_core::{
    analysis::{Logits, Polarity},
    recording::TeacherRecord,
    rtcld::LossTerm,
    trace::{Judgement, SentenceTrace},
};

use crate::{
    canvas::{BAR_LABEL_WIDTH, BAR_ROW_HEIGHT, Canvas, Colour, NORMAL_FONT},
    format::signed,
    layout::Block,
    markup::Element,
};

/// The temperature that the paper uses. The built-in model was trained with it too.
pub const DEFAULT_TEMPERATURE: f32 = 6.0;

/// The teacher's logits, and where they come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Teacher<'a> {
    /// The real teacher gave these logits for this English sentence.
    Recorded(Logits, &'a str),
    /// A learner chose these logits.
    ByHand(Logits),
    /// There is no teacher for the sentence.
    Absent,
}

impl<'a> Teacher<'a> {
    /// Looks for a record of the real teacher on exactly this sentence and aspect.
    pub fn recorded(records: &'a [TeacherRecord], sentence: &str, judgement: &Judgement) -> Self {
        let record = records.iter().find(|TeacherRecord { pair, .. }| {
            pair.translation == sentence && pair.aspect.eq_ignore_ascii_case(&judgement.aspect)
        });
        match record {
            Some(record) => Self::Recorded(record.teacher_logits, &record.pair.english),
            None => Self::Absent,
        }
    }

    /// Returns the teacher's logits, unless it is absent.
    pub fn logits(self) -> Option<Logits> {
        match self {
            Self::Recorded(logits, _) | Self::ByHand(logits) => Some(logits),
            Self::Absent => None,
        }
    }
}

/// The index of the judgement that the figure opens on: the first for which the real teacher was
/// recorded, or else the sentence's first aspect.
pub fn opening_judgement(records: &[TeacherRecord], text: &str, sentence: &SentenceTrace) -> usize {
    let has_teacher = |judgement| Teacher::recorded(records, text, judgement) != Teacher::Absent;
    sentence.judgements.iter().position(has_teacher).unwrap_or(sentence.first_aspect())
}

/// What the distillation figure shows: one aspect of one sentence, as a training step would see it.
pub struct DistillationFigure<'a> {
    /// The title of the aspect.
    pub aspect: &'a str,
    /// The sentence that the student reads.
    pub text: &'a str,
    /// The student's logits.
    pub student: Logits,
    /// The teacher.
    pub teacher: Teacher<'a>,
    /// The label for the task loss.
    pub label: Polarity,
    /// The temperature that softens both distributions for the distillation loss.
    pub temperature: f32,
}

struct TitledLoss {
    css_class: &'static str,
    title: String,
    term: LossTerm,
}

impl DistillationFigure<'_> {
    /// Draws the teacher beside the student, and the losses below them.
    pub fn draw(&self, canvas: Canvas) -> Element {
        let (teacher_title, teacher_text) = match self.teacher {
            Teacher::Recorded(_, english) => ("Teacher, as recorded in training", english),
            Teacher::ByHand(_) => ("Teacher, set by hand", "Made up: the real teacher did not say this."),
            Teacher::Absent => ("No teacher", "The real teacher has not read this text."),
        };
        let column = canvas.column();
        let teacher = self.distribution(column, teacher_title, teacher_text, self.teacher.logits());
        let student = self.distribution(column, "Student", self.text, Some(self.student));

        let losses = self.losses();
        // Both charts have the same scale, so that a reader can compare them.
        let gradients = losses.iter().flat_map(|loss| loss.term.negative_gradient);
        let scale = gradients.map(f32::abs).fold(1.0, f32::max);

        let blocks = [
            canvas.note(&format!("{} at T = {}", self.aspect, self.temperature)),
            canvas.columns([teacher.set("class", "teacher"), student.set("class", "student")]),
            canvas.columns(losses.iter().map(|loss| loss.chart(column, scale))),
            canvas.note("The bars under a loss are its push on each of the student's logits: down, or up."),
        ];
        canvas.svg("img", &self.description(teacher_title, &losses), Block::stack(14.0, blocks))
    }

    fn distribution(&self, canvas: Canvas, title: &str, sentence: &str, logits: Option<Logits>) -> Block {
        let mut blocks = vec![canvas.heading(title)];
        if let Some(logits) = logits {
            blocks.push(canvas.polarity_bars(logits.softened(self.temperature)));
        }
        blocks.push(canvas.paragraph(NORMAL_FONT, Colour::Faint, sentence));
        Block::stack(4.0, blocks)
    }

    fn losses(&self) -> Vec<TitledLoss> {
        let mut losses = Vec::new();
        if let Some(teacher) = self.teacher.logits() {
            losses.push(TitledLoss {
                css_class: "distillation",
                title: "Distillation loss".into(),
                term: LossTerm::distillation(self.student, teacher, self.temperature),
            });
        }
        losses.push(TitledLoss {
            css_class: "task",
            title: format!("Task loss, for the label {}", self.label.name()),
            term: LossTerm::task(self.student, self.label),
        });
        losses
    }

    fn description(&self, teacher_title: &str, losses: &[TitledLoss]) -> String {
        let aspect = self.aspect;
        let prediction = self.student.softened(1.0).best().name();
        let mut description =
            format!("{teacher_title}, beside the student, on {aspect}. The student says {prediction}.");
        for loss in losses {
            description += &format!(" {}.", loss.heading());
        }
        description
    }
}

impl TitledLoss {
    fn heading(&self) -> String {
        format!("{}: {:.3}", self.title, self.term.value)
    }

    /// Draws the negative gradient of each logit as a bar from a middle axis. A gradient of the size
    /// `scale` reaches the edge.
    fn chart(&self, canvas: Canvas, scale: f32) -> Block {
        let half_width = canvas.bar_width() / 2.0;
        let middle = BAR_LABEL_WIDTH + half_width;
        let rows = Polarity::ALL.map(|polarity| {
            let negative_gradient = self.term.negative_gradient[polarity as usize];
            let length = half_width * negative_gradient / scale;
            let left = middle + length.min(0.0);
            let bar = canvas.rectangle([left, 5.0, length.abs(), 9.0], 1.0, Colour::Of(polarity));
            let axis = canvas.rectangle([middle - 0.5, 0.0, 1.0, BAR_ROW_HEIGHT], 0.0, Colour::Line);
            canvas.bar_row(polarity.name(), [bar, axis], &signed(negative_gradient, 2))
        });
        let blocks = [canvas.heading(&self.heading()), Block::stack(0.0, rows)];
        Block::stack(4.0, blocks).set("class", self.css_class)
    }
}
