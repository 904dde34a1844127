from clippy.buddies import paperclip
from clippy.buddies.pixels import CLEAR
from clippy.model.snapshot import Pose


def test_nine_different_poses_move_and_use_only_the_palette():
    assert len({paperclip.frames(pose)[0] for pose in Pose}) == 9
    for pose in Pose:
        frames = paperclip.frames(pose)
        assert len(set(frames)) > 1
        assert set("".join(map("".join, frames))) <= {CLEAR, *paperclip.palette("#5b9dff")}
