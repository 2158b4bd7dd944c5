from bench import lessons
from tests.world import needs_data

pytestmark = needs_data


def test_lesson_counts():
    right, counted = lessons.right_counts()
    assert right >= 0.85 * counted
    assert lessons.lessons_in_templates() == 0


def test_repeats_are_caught():
    caught, repeats = lessons.caught_repeats()
    assert caught >= 0.55 * repeats


def test_right_triggers_stay_and_wrong_ones_go():
    right, wrong, all_right = lessons.staying_triggers()
    assert right >= 0.7 * all_right
    assert wrong <= 0.1 * (right + wrong)
