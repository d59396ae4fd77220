from webapp.demo.tasks import MakeSamples
from webapp.parts import Part

DEMO = Part(tasks=[MakeSamples])
